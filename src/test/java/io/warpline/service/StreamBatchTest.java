package io.warpline.service;

import static io.warpline.testing.Bodies.json;
import static io.warpline.testing.Bodies.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.device.Budget;
import io.warpline.problem.Problem;
import io.warpline.service.registry.Precondition;
import io.warpline.service.streams.Batch;
import io.warpline.service.streams.BoundStream;
import io.warpline.service.streams.RecordRun;
import io.warpline.service.streams.StateTable;
import io.warpline.service.streams.StreamOptions;
import io.warpline.service.streams.Streams;
import io.warpline.service.streams.TopicRule;
import io.warpline.wire.json.StreamReader;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a stream computes, with no broker. */
class StreamBatchTest extends OnService {
    private static final long NOW = 1_000_000;

    /** Each result depends on all of its key's records so far, and on their order. */
    private static final String FOLD = """
            {'inputs': ['x', 'total'], 'steps': [{'id': 'sum', 'op': 'sum', 'inputs': ['x']}, {'id': 'twice', 'op': 'multiply', 'inputs': ['total', 2]},
              {'id': 'both', 'op': 'add', 'inputs': ['twice', 'sum']}, {'id': 'next', 'op': 'remainder', 'inputs': ['both', 1009]}], 'outputs': {'next': 'next'}}""";

    private static final String FOLDING =
            "'inputs': {'x': {'dtype': 'int16'}}, 'state': {'total': {'initial': 0, 'next': 'next'}}";

    private final StateTable table = new StateTable(new Budget(AMPLE_BYTES));
    private Streams streams;

    StreamBatchTest() {
        super(AMPLE_BYTES);
    }

    @BeforeEach
    void openStreams() {
        streams = service.openStreams(
                new StreamOptions(new TopicRule(null, Set::of, _ -> false), null, 10_000, AMPLE_BYTES));
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void howRecordsAreBatchedUndoneAndRestoredChangesNoResult(long seed) {
        record Sent(int key, String value, long time, String expected) {}
        Random random = new Random(seed);
        BoundStream stream = bind(FOLD, FOLDING + ", 'state_ttl': 2");
        long[] totals = new long[400];
        long[] seen = new long[totals.length];
        List<Sent> sent = new ArrayList<>();
        for (long time = 0; time < 6000; time++) {
            int key = random.nextInt(8) == 0 ? 0 : random.nextInt(totals.length);
            int[] x = random.ints(1 + random.nextInt(3), 0, 100).toArray();
            switch (random.nextInt(30)) {
                case 0 -> {
                    sent.add(new Sent(key, null, time, null));
                    totals[key] = 0;
                }
                case 1 -> sent.add(new Sent(key, "[70000]", time, "invalid-argument"));
                case 2 -> sent.add(new Sent(key, "[1,", time, "malformed"));
                default -> {
                    totals[key] = ((time - seen[key] > 2000 ? 0 : 2 * totals[key])
                                    + IntStream.of(x).sum())
                            % 1009;
                    seen[key] = time;
                    sent.add(new Sent(key, Arrays.toString(x), time, "{\"next\":" + totals[key] + ".0}"));
                }
            }
        }

        Budget budget = new Budget(AMPLE_BYTES);
        StateTable state = new StateTable(budget);
        List<Batch.Change> changelog = new ArrayList<>();
        for (int done = 0; done < sent.size(); ) {
            Batch batch = new Batch(stream, NOW);
            List<RecordRun> runs = new ArrayList<>();
            if (random.nextInt(4) == 0) {
                var _ = batch.expire(state, 0, state.clockMillis(), 50);
            } else {
                for (Sent record : sent.subList(done, Math.min(sent.size(), done + 1 + random.nextInt(1200)))) {
                    runs.add(batch.add(
                            state,
                            0,
                            text("k" + record.key()),
                            record.value() == null ? null : text(record.value()),
                            record.time()));
                }
            }
            assertThat(batch.run(AMPLE_BYTES)).isEqualTo(Batch.End.DONE);
            assertThat(runs.stream().map(StreamBatchTest::outcomeOf))
                    .containsExactlyElementsOf(sent.subList(done, done + runs.size()).stream()
                            .map(Sent::expected)
                            .toList());
            if (random.nextInt(3) == 0) {
                batch.undo();
                continue;
            }
            done += runs.size();
            changelog.addAll(batch.changes());
            if (random.nextInt(3) == 0) {
                StateTable restored = new StateTable(new Budget(AMPLE_BYTES));
                changelog.forEach(change -> restored.restore(change.key(), change.state()));
                restored.setClock(state.clockMillis());
                assertThat(restored.size()).isEqualTo(state.size());
                state.close();
                state = restored;
            }
        }
        state.close();
        assertThat(budget.used()).isZero();
    }

    @Test
    void aRecordThatFailsInALaunchFailsAlone() {
        BoundStream stream = bind(
                "{'inputs': ['a'], 'steps': [{'id': 'inverse', 'op': 'inv', 'inputs': ['a']}]}", "'inputs': {'a': {}}");
        assertThat(run(stream, "[[2]]", "[[0]]", "[[4]]", "[1]"))
                .containsExactly("{\"result\":[[0.5]]}", "singular", "{\"result\":[[0.25]]}", "invalid-argument");
        assertThat(run(stream, "[[0]]")).containsExactly("singular");
    }

    @Test
    void outputsHaveTheirTrueLengths() {
        BoundStream stream = bind(
                "{'inputs': ['x'], 'steps': [{'id': 'set', 'op': 'unique_values', 'inputs': ['x']}]}",
                "'inputs': {'x': {}}");
        assertThat(run(stream, "[2, 2, 2]", "[3, 1, 3]"))
                .containsExactly("{\"result\":[2.0]}", "{\"result\":[1.0,3.0]}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            0                  | non-finite           | {"next":[1.0,0.0]}
            '-Inf'             | non-finite           | {"next":[1.0,0.0]}
            0, 'finite': false | {"next":["NaN",0.0]} | {"next":["NaN",0.0]}""")
    void finiteStateStaysFinite(String initial, String first, String second) {
        BoundStream stream = bind(
                "{'inputs': ['x', 'top'], 'steps': [{'id': 'next', 'op': 'maximum', 'inputs': ['x', 'top']}], 'outputs': {'next': 'next'}}",
                "'inputs': {'x': {}}, 'state': {'top': {'next': 'next', 'initial': " + initial + "}}");

        assertThat(run(stream, "[null, 0]", "[1, 0]")).containsExactly(first, second);
    }

    @Test
    void anElementThatBeganInfiniteMayStaySo() {
        BoundStream stream = bind(
                "{'inputs': ['x', {'name': 'top', 'shape': [2]}], 'steps': [{'id': 'next', 'op': 'maximum', 'inputs': ['x', 'top']}], 'outputs': {'next': 'next'}}",
                "'inputs': {'x': {}}, 'state': {'top': {'next': 'next', 'initial': '-Inf'}}");
        assertThat(run(stream, "[1, \"-Inf\"]", "[\"Inf\", 0]", "[[5, 5]]", "[0, 2]"))
                .containsExactly(
                        "{\"next\":[1.0,\"-Infinity\"]}", "non-finite", "invalid-argument", "{\"next\":[1.0,2.0]}");
    }

    @Test
    void theChangelogsFormatStays() {
        Batch batch = new Batch(bind(FOLD, FOLDING), NOW);
        var _ = batch.add(table, 3, text("k"), text("[2]"), 258);
        assertThat(batch.run(AMPLE_BYTES)).isEqualTo(Batch.End.DONE);
        assertThat(HexFormat.of().formatHex(batch.changes().getFirst().state()))
                .isEqualTo("01" + "0000000000000102" + "00000011" + "0005746f74616c" + "0007666c6f61743634" + "00"
                        + "0000000000000040");
        assertThatThrownBy(() -> table.restore(text("k"), new byte[30])).hasMessageContaining("did not write");
    }

    @Test
    void stateThatIsAddedBeginsAtItsInitialValue() {
        assertThat(run(bind(FOLD, FOLDING), "[5]")).containsExactly("{\"next\":5.0}");
        BoundStream grown = bind(
                "{'inputs': ['x', 'gain', 'total'], 'steps': [{'id': 'next', 'op': 'multiply', 'inputs': ['gain', 'total']}], 'outputs': {'next': 'next'}}",
                "'inputs': {'x': {}}, 'state': {'gain': {'initial': 3, 'next': 'next'}, 'total': {'initial': 0, 'next': 'next'}}");
        assertThat(run(grown, "0", "0")).containsExactly("{\"next\":15.0}", "{\"next\":225.0}");
    }

    @Test
    void stateMustFitWhateverThePipelineDeclares() {
        String declared = FOLD.replace("'total'], 'steps'", "{'name': 'total', 'shape': [2]}], 'steps'");
        var _ = bind(declared, FOLDING);
        var _ = bind(declared, FOLDING.replace("'initial': 0", "'initial': [0, 1]"));
        assertThatThrownBy(() -> bind(declared.replace("[2]", "[3]"), FOLDING))
                .hasMessageContaining("began as float64 of shape (2,), and would now begin as float64 of shape (3,)");
    }

    @Test
    void whatIsNoRecordsFaultStopsTheBatch() {
        BoundStream stream = bind(FOLD, FOLDING);
        assertThat(run(stream, "[5]")).containsExactly("{\"next\":5.0}");
        savePipeline(FOLD.replace("'total'], 'steps'", "{'name': 'total', 'dtype': 'float32'}], 'steps'"));
        assertThatThrownBy(() -> run(rebind(stream), "[1]")).hasMessageContaining("no longer fits");
        savePipeline(FOLD.replace("1009", "{'tensor': 'modulus'}"));
        assertThatThrownBy(() -> run(rebind(stream), "[1]", "[2]")).hasMessageContaining("modulus");
        savePipeline(FOLD);
        assertThat(run(rebind(stream), "[1]")).containsExactly("{\"next\":11.0}");
    }

    @Test
    void aBatchIsHeldToItsLimits() {
        BoundStream stream = bind(FOLD, FOLDING);
        Budget budget = new Budget(400);
        StateTable small = new StateTable(budget);
        for (Batch.End end : List.of(Batch.End.TOO_LARGE, Batch.End.STATE_FULL)) {
            Batch batch = new Batch(stream, NOW);
            IntStream.range(0, 3).forEach(key -> batch.add(small, 0, text("k" + key), text("[1]"), 0));
            assertThat(batch.run(end == Batch.End.TOO_LARGE ? 100 : AMPLE_BYTES))
                    .isEqualTo(end);
            batch.undo();
            assertThat(small.size()).isZero();
            assertThat(budget.used()).isZero();
        }
        Batch busy = new Batch(stream, NOW);
        assertThat(Stream.generate(() -> busy.add(table, 0, text("k"), text("[1]"), 0))
                        .limit(1000)
                        .takeWhile(Objects::nonNull)
                        .count())
                .isEqualTo(256);
    }

    @Test
    void aRecordFromTheFutureDoesNotAgeOtherKeys() {
        Batch batch = new Batch(bind(FOLD, FOLDING + ", 'state_ttl': 60"), NOW);
        var _ = batch.add(table, 0, text("k"), text("[5]"), NOW - 1);
        var _ = batch.add(table, 0, text("wrong clock"), text("[1]"), 1000 * NOW);
        RecordRun later = batch.add(table, 0, text("k"), text("[1]"), NOW);
        RecordRun keyless = batch.add(table, 0, null, text("[1]"), NOW);
        assertThat(batch.run(AMPLE_BYTES)).isEqualTo(Batch.End.DONE);
        assertThat(outcomeOf(later)).isEqualTo("{\"next\":11.0}");
        assertThat(keyless.problem()).hasMessageContaining("no key");
    }

    private BoundStream bind(String pipeline, String fields) {
        savePipeline(pipeline);
        String outputs = fields.contains("'state'") ? ", 'outputs': ['next']" : "";
        var _ = streams.save(
                TENANT,
                "s",
                compact("{'pipeline': 'p', 'source': {'topic': 'in'}, " + fields + ", 'sinks': [{'topic': 'out'"
                        + outputs + "}]}"),
                Precondition.NONE);
        return rebind(null);
    }

    private BoundStream rebind(BoundStream earlier) {
        return streams.rebind(streams.registry().get(TENANT, "s"), earlier);
    }

    private void savePipeline(String document) {
        var _ = service.registries().pipelinesOf(TENANT).save("p", compact(document), Precondition.NONE);
    }

    /** All have one key. */
    private List<String> run(BoundStream stream, String... values) {
        Batch batch = new Batch(stream, NOW);
        List<RecordRun> runs = Stream.of(values)
                .map(value -> batch.add(table, 0, text("k"), text(value), NOW))
                .toList();
        try {
            assertThat(batch.run(AMPLE_BYTES)).isEqualTo(Batch.End.DONE);
        } catch (Problem problem) {
            batch.undo();
            throw problem;
        }
        return runs.stream().map(StreamBatchTest::outcomeOf).toList();
    }

    private static byte[] compact(String document) {
        return StreamReader.compact(MemorySegment.ofArray(json(document)));
    }

    private static String outcomeOf(RecordRun run) {
        return run.problem() != null
                ? run.problem().code().label()
                : run.resultFor(0) == null ? null : new String(run.resultFor(0), UTF_8);
    }
}
