package io.warpline.kafka.replay;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.warpline.kafka.client.Cluster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Which dead letters of one partition have been replayed. It is kept as a group's commit, so that all replicas share it with no
 * database, and the topic holds nothing but letters.
 *
 * <p>A commit has room for 4 KiB. So the log holds marks, below which every letter has been replayed: one for all codes, which is the
 * committed offset, and one for each code. Only the exceptions are listed. An empty set of codes stands for all.
 */
final class ReplayLog {
    /** What is left of the 4 KiB is for the letters that the jobs topic refuses. */
    private static final int MAX_TEXT_LENGTH = 3000;

    private static final int MAX_REFUSED = 50;
    private static final String PREFIX = "warpline:";
    private static final ObjectMapper JSON =
            new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    /** Offsets are written as the gaps between them, which are short. */
    private record Stored(String topicId, Map<String, Long> codes, List<Long> replayed, List<Long> refused) {
        Stored {
            codes = new TreeMap<>(codes);
            replayed = List.copyOf(replayed);
            refused = List.copyOf(refused);
        }
    }

    private final String topicId;
    private final Map<String, Long> codeMarks = new TreeMap<>();

    /** Above their marks. */
    private final NavigableSet<Long> replayed = new TreeSet<>();

    /** Below their marks. */
    private final NavigableSet<Long> refused = new TreeSet<>();

    private long mark;

    /** A commit for another topic of the same name says nothing. One that another program made is a mark alone. */
    ReplayLog(@Nullable OffsetAndMetadata commit, String topicId, Cluster.Extent extent) {
        this.topicId = topicId;
        this.mark = extent.start();
        Stored stored = commit == null ? null : parse(commit.metadata());
        if (commit != null && stored == null) {
            mark = Math.clamp(commit.offset(), extent.start(), extent.end());
        } else if (commit != null && stored != null && stored.topicId().equals(topicId)) {
            mark = Math.max(mark, commit.offset());
            codeMarks.putAll(stored.codes());
            replayed.addAll(sums(stored.replayed()));
            refused.addAll(sums(stored.refused()).tailSet(extent.start()));
        }
    }

    boolean isReplayed(long offset, @Nullable String code) {
        return replayed.contains(offset) || (offset < markOf(code) && !refused.contains(offset));
    }

    /** Whether a replay of many should take it. One that was refused is taken again only by its id. */
    boolean isDue(long offset, @Nullable String code) {
        return offset >= markOf(code) && !replayed.contains(offset);
    }

    /** No letter with one of these codes is due before it. */
    long firstDue(Set<String> codes) {
        return codes.stream().mapToLong(this::markOf).min().orElse(mark);
    }

    /** No letter with one of these codes is waiting before it. */
    long firstWaiting(Set<String> codes) {
        return refused.isEmpty() ? firstDue(codes) : Math.min(refused.first(), firstDue(codes));
    }

    /** For a letter that was replayed out of turn. */
    void addReplayed(long offset, @Nullable String code) {
        refused.remove(offset);
        if (offset >= markOf(code)) {
            replayed.add(offset);
        }
    }

    /** For a letter that a mark is about to pass. */
    void addRefused(long offset) {
        refused.add(offset);
    }

    /** Moves the marks of these codes, past letters that have all been dealt with. {@code passed} are their offsets. */
    void advance(Set<String> codes, long offset, Collection<Long> passed) {
        passed.forEach(replayed::remove);
        if (codes.isEmpty()) {
            mark = Math.max(mark, offset);
        }
        codes.forEach(code -> codeMarks.merge(code, offset, Math::max));
    }

    boolean isFull() {
        return toCommit().metadata().length() > MAX_TEXT_LENGTH;
    }

    boolean hasTooManyRefusals() {
        return refused.size() > MAX_REFUSED;
    }

    OffsetAndMetadata toCommit() {
        Map<String, Long> ahead = new TreeMap<>(codeMarks);
        ahead.values().removeIf(offset -> offset <= mark);
        return new OffsetAndMetadata(
                mark,
                PREFIX + JSON.valueToTree(new Stored(topicId, ahead, gaps(replayed.tailSet(mark)), gaps(refused))));
    }

    private long markOf(@Nullable String code) {
        return code == null ? mark : Math.max(mark, codeMarks.getOrDefault(code, mark));
    }

    private static @Nullable Stored parse(String metadata) {
        try {
            return metadata.startsWith(PREFIX)
                    ? JSON.readValue(metadata.substring(PREFIX.length()), Stored.class)
                    : null;
        } catch (IOException e) {
            return null;
        }
    }

    private static List<Long> gaps(Collection<Long> offsets) {
        List<Long> gaps = new ArrayList<>();
        long last = 0;
        for (long offset : offsets) {
            gaps.add(offset - last);
            last = offset;
        }
        return gaps;
    }

    private static NavigableSet<Long> sums(List<Long> gaps) {
        NavigableSet<Long> offsets = new TreeSet<>();
        long last = 0;
        for (long gap : gaps) {
            last += gap;
            offsets.add(last);
        }
        return offsets;
    }
}
