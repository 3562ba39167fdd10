package io.warpline.pipeline;

import static java.util.Objects.requireNonNull;

import io.warpline.ops.Arguments;
import io.warpline.ops.Operation;
import io.warpline.ops.Routine;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job as calls of built-in operations, in order, with its pipelines written out, its references resolved and its parameters parsed. */
public final class Calls {
    /**
     * One use of an operation.
     *
     * @param step null if it is the whole job
     * @param declarations how many of the job's come before it
     */
    public record Use(
            @Nullable String step, Operation operation, Arguments arguments, List<Source> sources, int declarations) {}

    /** What a pipeline has declared of an input. {@code step} is the one that calls the pipeline. */
    public record Declaration(@Nullable String step, PipelineDefinition.Input declared, Source source) {}

    public record Result(String name, Source source) {}

    private final List<Use> uses = new ArrayList<>();
    private final List<Declaration> declarations = new ArrayList<>();
    private final List<Result> statuses = new ArrayList<>();
    private final List<Result> results;

    /** Throws a {@link Problem} if a parameter or a reference is not valid. Nothing else can be checked without the inputs. */
    public Calls(Routine routine, Map<String, String> arguments) {
        List<String> names = routine.inputs();
        List<Source> inputs = IntStream.range(0, names.size() + routine.extent().attachments())
                .<Source>mapToObj(
                        position -> new Source.Input(position, position < names.size() ? names.get(position) : ""))
                .toList();
        Map<String, Source> made = add(routine, null, arguments, inputs);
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

    /** The outputs, and then the status of every step that has one, so that no failure is hidden. */
    public List<Result> results() {
        return results;
    }

    public int statusCount() {
        return statuses.size();
    }

    /** Which of the uses some result depends on. */
    public BitSet live() {
        BitSet live = new BitSet();
        results.forEach(result -> mark(result.source(), live));
        for (int use = live.length() - 1; use >= 0; use = live.previousSetBit(use - 1)) {
            uses.get(use).sources().forEach(source -> mark(source, live));
        }
        return live;
    }

    /**
     * Adds what a routine does, and returns its outputs by name.
     *
     * @param step the step that runs it, or null if the job does
     * @param sources its inputs, then its attachments
     */
    Map<String, Source> add(
            Routine routine, @Nullable String step, Map<String, String> arguments, List<Source> sources) {
        routine.requireKnown(arguments.keySet(), step == null);
        if (routine instanceof Pipeline pipeline) {
            return new Scope(this, pipeline, step, arguments, sources).run();
        }
        Operation operation = (Operation) routine;
        Arguments parsed = operation.parse(arguments);
        Map<String, Source> made = new LinkedHashMap<>();
        operation.outputs().forEach(name -> made.put(name, new Source.Output(uses.size(), made.size())));
        if (operation.reportsStatus(parsed)) {
            Source status = new Source.Output(uses.size(), made.size());
            made.put(Operation.STATUS, status);
            statuses.add(new Result(step == null ? Operation.STATUS : step + "." + Operation.STATUS, status));
        }
        uses.add(new Use(step, operation, parsed, sources, declarations.size()));
        return made;
    }

    Source declare(Declaration declaration) {
        declarations.add(declaration);
        return new Source.Declared(declarations.size() - 1);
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
