package io.warpline.pipeline;

import static java.util.Objects.requireNonNull;

import io.warpline.ops.Counted;
import io.warpline.ops.Integers;
import io.warpline.ops.Operation;
import io.warpline.ops.Routine;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job as calls of built-in operations and the ends of loops, in order, with its pipelines written out, its references resolved and its parameters parsed. */
public final class Calls {
    /** One thing that a job does. */
    public sealed interface Use {
        /** Null if it is the whole job. */
        @Nullable
        String step();

        /** How many of the job's come before it. */
        int declarations();

        /** What it needs the values of. */
        Stream<Source> needs();
    }

    public record OfOperation(
            @Nullable String step,
            Operation operation,
            CallParams params,
            Integers integers,
            List<Source> sources,
            int declarations)
            implements Use {
        @Override
        public Stream<Source> needs() {
            return IntStream.range(0, sources.size())
                    .filter(position -> !operation.measures(operation.inputs().get(position)))
                    .mapToObj(sources::get);
        }
    }

    /** Its outputs are the carried values, for the uses up to its {@link LoopEnd}. */
    public record LoopStart(
            String step, SequencedMap<String, Source> first, Trips trips, Integers integers, int declarations)
            implements Use {
        @Override
        public Stream<Source> needs() {
            return first.values().stream();
        }
    }

    /**
     * Its outputs are the last carried values, and the statuses.
     *
     * @param start the place of its {@link LoopStart} among the uses
     * @param statuses those of the steps within it, by names that no carried value can have
     */
    public record LoopEnd(
            String step,
            int start,
            @Nullable Source condition,
            Map<String, Source> next,
            Map<String, Source.Output> statuses,
            Integers integers,
            int declarations)
            implements Use {
        @Override
        public Stream<Source> needs() {
            return Stream.of(
                            Stream.of(new Source.Output(start, Source.Output.ONLY)),
                            Stream.ofNullable(condition),
                            next.values().stream(),
                            statuses.values().stream())
                    .flatMap(sources -> sources);
        }
    }

    /** What a pipeline has declared of an input. {@code step} is the one that calls the pipeline. */
    public record Declaration(@Nullable String step, PipelineDefinition.Input declared, Source source) {}

    public record Result(String name, Source source) {}

    private final List<Use> uses = new ArrayList<>();
    private final List<Declaration> declarations = new ArrayList<>();
    private final List<Result> statuses = new ArrayList<>();
    private final List<Result> results;
    private final Integers integers;

    /** Throws a {@link Problem} if a parameter or a reference is not valid. Nothing else can be checked without the inputs. */
    public Calls(Routine routine, Map<String, String> arguments) {
        List<String> names = routine.inputs();
        List<Source> inputs = IntStream.range(0, names.size() + routine.extent().attachments())
                .<Source>mapToObj(
                        position -> new Source.Input(position, position < names.size() ? names.get(position) : ""))
                .toList();
        Map<String, ParamText> texts = new HashMap<>();
        arguments.forEach((name, text) -> texts.put(name, ParamText.plain(text)));
        Integers asked = Integers.GUARDED;
        if (!routine.hasParameter(Integers.OPTION.name()) && texts.remove(Integers.OPTION.name()) != null) {
            asked = Integers.OPTION.from(arguments);
        }
        this.integers = integersOf(routine, asked);
        Map<String, Source> made = add(routine, null, texts, integers, inputs);
        this.results = Stream.concat(
                        routine.outputs().stream().map(name -> new Result(name, requireNonNull(made.get(name)))),
                        statuses.stream())
                .toList();
    }

    public List<Use> uses() {
        return uses;
    }

    public List<Declaration> declarations() {
        return declarations;
    }

    /** The rules of the job as a whole. A pipeline that it calls may have NumPy's all the same. */
    public Integers integers() {
        return integers;
    }

    /** Whether the job is one operation. Its outputs are then all that this gives, which can be more than the {@link #results}. */
    public boolean isOneOperation() {
        return uses.getFirst().step() == null;
    }

    /** The outputs, and then the status of every step that has one, so that no failure is hidden. */
    public List<Result> results() {
        return results;
    }

    public int statusCount() {
        return statuses.size();
    }

    /** Which of the uses some result depends on. */
    public BitSet live() {
        return neededFor(results.stream().map(Result::source), 0);
    }

    /** Which of the uses from {@code first} on these depend on. */
    public BitSet neededFor(Stream<Source> wanted, int first) {
        BitSet needed = new BitSet();
        wanted.forEach(source -> mark(source, needed));
        for (int use = needed.length() - 1; use >= first; use = needed.previousSetBit(use - 1)) {
            uses.get(use).needs().forEach(source -> mark(source, needed));
        }
        return needed;
    }

    /**
     * Adds what a routine does, and returns its outputs by name.
     *
     * @param step the step that runs it, or null if the job does
     * @param sources its inputs, then its attachments
     */
    Map<String, Source> add(
            Routine routine,
            @Nullable String step,
            Map<String, ParamText> arguments,
            Integers asked,
            List<Source> sources) {
        routine.requireKnown(arguments.keySet(), step == null);
        if (routine instanceof Pipeline pipeline) {
            return new Scope(this, pipeline, step, arguments, integersOf(pipeline, asked), sources).run();
        }
        Operation operation = (Operation) routine;
        CallParams params = new CallParams(operation, arguments);
        Map<String, String> written = params.written();
        Map<String, Source> made = new LinkedHashMap<>();
        operation.outputs().forEach(name -> made.put(name, new Source.Output(uses.size(), name)));
        if (operation.reportsCount(written)) {
            made.put(Counted.COUNT, new Source.Output(uses.size(), Counted.COUNT));
        }
        if (operation.reportsStatus(written)) {
            Source status = new Source.Output(uses.size(), Operation.STATUS);
            made.put(Operation.STATUS, status);
            statuses.add(new Result(step == null ? Operation.STATUS : step + "." + Operation.STATUS, status));
        }
        uses.add(new OfOperation(step, operation, params, asked, sources, declarations.size()));
        return made;
    }

    /** Returns its place, by which its outputs are named. */
    int startLoop(String step, SequencedMap<String, Source> first, Trips trips, Integers asked) {
        uses.add(new LoopStart(step, first, trips, asked, declarations.size()));
        return uses.size() - 1;
    }

    /** Likewise. */
    int endLoop(int start, @Nullable Source condition, Map<String, Source> next) {
        Map<String, Source.Output> inner = new LinkedHashMap<>();
        for (int index = statuses.size() - 1;
                index >= 0 && statuses.get(index).source() instanceof Source.Output status && status.call() > start;
                index--) {
            String name = statuses.get(index).name();
            inner.put(name, status);
            statuses.set(index, new Result(name, new Source.Output(uses.size(), name)));
        }
        LoopStart loop = (LoopStart) uses.get(start);
        uses.add(new LoopEnd(loop.step(), start, condition, next, inner, loop.integers(), declarations.size()));
        return uses.size() - 1;
    }

    Source declare(Declaration declaration) {
        declarations.add(declaration);
        return new Source.Declared(declarations.size() - 1);
    }

    private static Integers integersOf(Routine routine, Integers asked) {
        return asked == Integers.GUARDED && routine instanceof Pipeline pipeline
                ? pipeline.definition().integers()
                : asked;
    }

    private void mark(Source source, BitSet live) {
        while (source instanceof Source.Declared(int number)) {
            source = declarations.get(number).source();
        }
        if (source instanceof Source.Output output) {
            live.set(output.call());
        }
    }
}
