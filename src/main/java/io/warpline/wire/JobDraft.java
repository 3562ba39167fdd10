package io.warpline.wire;

import io.warpline.ops.PipelineDefinition;
import io.warpline.ops.Routine;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Collects the pieces of a job, in whatever order its body has them. */
final class JobDraft implements InputSink {
    static final int MAX_INPUTS = 64;
    private static final int MAX_ARGUMENTS = 64;

    private final Target.Library library;
    private final Map<String, String> arguments;
    private final Map<String, WireInput> inputs = new LinkedHashMap<>();
    private @Nullable Target target;
    private @Nullable StepsReader steps;

    JobDraft(Envelope envelope, Target.Library library) {
        this.library = library;
        this.target = envelope.target;
        this.arguments = new HashMap<>(envelope.arguments);
    }

    void operation(String name) {
        if (target != null) {
            throw Problem.invalid("The job names its operation twice.");
        }
        target = library.find(name);
    }

    StepsReader steps() {
        if (steps == null) {
            steps = new StepsReader(UnaryOperator.identity());
        }
        return steps;
    }

    void readParams(JsonSource json) throws IOException {
        readParams(json, arguments);
    }

    void argument(String name, String text) {
        putArgument(arguments, name, text);
    }

    /** Reads the field {@code params} of a job, a step or a saved pipeline. */
    static void readParams(JsonSource json, Map<String, String> arguments) throws IOException {
        json.forEachField("The field 'params'", name -> putArgument(arguments, name, json.parameter(name)));
    }

    private static void putArgument(Map<String, String> arguments, String name, String text) {
        if (arguments.put(Names.lower(name), text) != null) {
            throw Problem.invalid("The parameter %s is given twice.", Problem.quote(name));
        }
        if (arguments.size() > MAX_ARGUMENTS) {
            throw Problem.invalid("A job may have up to %d parameters.", MAX_ARGUMENTS);
        }
    }

    @Override
    public String inputAt(int position) {
        Routine known = requireTarget().routine;
        if (position >= known.inputs().size()) {
            throw Problem.invalid(
                    "The body has a tensor too many. The inputs of %s are: %s.",
                    known.name(), String.join(", ", known.inputs()));
        }
        return known.inputs().get(position);
    }

    @Override
    public <E extends Exception> void input(String name, Description<E> description) throws E {
        if (target != null) {
            // An unknown name is refused before its tensor is read. Two spellings of one name are found at the end.
            var _ = target.routine.inputNamed(name);
        }
        if (inputs.containsKey(name)) {
            throw Problem.invalid("The input %s is given twice.", Problem.quote(name));
        }
        requireRoomForInput(inputs.size());
        try {
            inputs.put(name, description.read());
        } catch (Problem problem) {
            throw Given.unreadable(name, problem);
        }
    }

    static void requireRoomForInput(int count) {
        if (count == MAX_INPUTS) {
            throw Problem.invalid("A job may have up to %d inputs.", MAX_INPUTS);
        }
    }

    JobRequest finish() {
        Target known = steps == null ? requireTarget() : pipelineOf(steps);
        List<Given> given = new ArrayList<>(inputs.size() + known.attachments.size());
        for (WireInput input : known.routine.inOrder(inputs)) {
            given.add(new Given(known.routine.inputs().get(given.size()), null, input));
        }
        given.addAll(known.attachments);
        return new JobRequest(known, arguments, given, Set.of());
    }

    /** Its inputs are sorted, so that jobs merge however their documents are ordered. */
    private Target pipelineOf(StepsReader read) {
        if (target != null) {
            throw Problem.invalid("A job has either 'op', or 'steps' and 'outputs', but this one has both.");
        }
        Map<String, String> used = new TreeMap<>(arguments);
        used.keySet().retainAll(read.usedParameters());
        return read.finish(
                        "this job",
                        "",
                        inputs.keySet().stream()
                                .sorted()
                                .map(name -> new PipelineDefinition.Input(name, null, null))
                                .toList(),
                        used)
                .link(library, Target.UNLABELLED, null);
    }

    private Target requireTarget() {
        if (target == null) {
            throw Problem.invalid(
                    "The job has no 'op' and no 'steps'. Give one in the document, which in a form is the part 'job'.");
        }
        return target;
    }
}
