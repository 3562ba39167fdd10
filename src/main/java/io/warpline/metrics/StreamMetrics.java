package io.warpline.metrics;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.prometheus.client.Collector;
import io.prometheus.client.CollectorRegistry;
import io.warpline.job.LinkedRoutine;
import io.warpline.metrics.StreamSeries.Reading;
import io.warpline.problem.Code;
import io.warpline.service.accounting.Labels;
import io.warpline.service.streams.StreamListener;
import io.warpline.service.streams.StreamStatus;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Counts what streams do. Up to {@link Labels#MAX_LABELS} at a time have series of their own, and the rest share theirs. */
public final class StreamMetrics implements StreamListener {
    private static final List<String> UNLABELLED = List.of(LinkedRoutine.UNLABELLED, LinkedRoutine.UNLABELLED);

    /** The streams that have one pair of labels. */
    private record Group(List<String> labels, StreamCounts counts, List<Member> members) {}

    /** Guards the groups' counts and members too. It is taken once for a commit, and not for each record. */
    private final Object lock = new Object();

    @GuardedBy("lock")
    private final Map<List<String>, Group> groups = new LinkedHashMap<>();

    /** Of the groups that are gone, once there is one. */
    @GuardedBy("lock")
    private @Nullable StreamCounts departed;

    public StreamMetrics(MeterRegistry registry, CollectorRegistry prometheus) {
        new Readings(registry, Tags.empty()).gauge("warpline.streams", "Streams, in any state", this::streamCount);
        prometheus.register(new Collector() {
            @Override
            public List<MetricFamilySamples> collect() {
                return read().families();
            }
        });
    }

    @Override
    public Watcher watch(String tenant, String name, Supplier<StreamStatus> status) {
        synchronized (lock) {
            int labelled = groups.size() - (groups.containsKey(UNLABELLED) ? 1 : 0);
            Group group = groups.computeIfAbsent(
                    labelled < Labels.MAX_LABELS ? List.of(tenant, name) : UNLABELLED,
                    labels -> new Group(labels, new StreamCounts(), new ArrayList<>()));
            Member member = new Member(group, status);
            group.members().add(member);
            return member;
        }
    }

    private int streamCount() {
        synchronized (lock) {
            return groups.values().stream()
                    .mapToInt(group -> group.members().size())
                    .sum();
        }
    }

    private StreamSeries read() {
        List<Group> copies;
        List<Reading> gone;
        synchronized (lock) {
            copies = groups.values().stream()
                    .map(group -> new Group(group.labels(), group.counts().copy(), List.copyOf(group.members())))
                    .toList();
            gone = departed == null ? List.of() : List.of(new Reading(UNLABELLED, departed.copy(), List.of()));
        }
        return new StreamSeries(copies.stream().map(StreamMetrics::readingOf).toList(), gone);
    }

    private static Reading readingOf(Group group) {
        return new Reading(
                group.labels(),
                group.counts(),
                group.members().stream().map(member -> member.status.get()).toList());
    }

    private final class Member implements Watcher {
        private final Group group;
        private final Supplier<StreamStatus> status;

        Member(Group group, Supplier<StreamStatus> status) {
            this.group = group;
            this.status = status;
        }

        @Override
        public void committed(long[] timestampsMillis, long nowMillis) {
            StreamCounts commit = StreamCounts.ofCommit(timestampsMillis, nowMillis);
            synchronized (lock) {
                group.counts().add(commit);
            }
        }

        @Override
        public void refused(Code code) {
            synchronized (lock) {
                group.counts().addDeadLetter(code);
            }
        }

        @Override
        public void missed(long records) {
            synchronized (lock) {
                group.counts().missedRecords += records;
            }
        }

        @Override
        public void close() {
            synchronized (lock) {
                if (group.members().remove(this) && group.members().isEmpty()) {
                    groups.remove(group.labels());
                    if (departed == null) {
                        departed = new StreamCounts();
                    }
                    departed.add(group.counts());
                }
            }
        }
    }
}
