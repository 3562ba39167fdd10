package io.warpline.wire;

import io.warpline.ops.Operation;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Collects the pieces of a job, in whatever order its body has them. */
final class JobDraft {
    private static final int MAX_INPUTS = 64;
    private static final int MAX_ARGUMENTS = 64;

    /** Reads a tensor's type. Its problems speak of the tensor as "it". */
    interface Description<E extends Exception> {
        WireTensor read() throws E;
    }

    private @Nullable Operation operation;
    private final Map<String, String> arguments;

    /** By name, in lower case. */
    private final Map<String, WireTensor> inputs = new LinkedHashMap<>();

    JobDraft(Envelope envelope) {
        this.operation = envelope.operation;
        this.arguments = new HashMap<>(envelope.arguments);
    }

    void operation(Operation named) {
        if (operation != null) {
            throw Problem.invalid("The job names its operation twice.");
        }
        operation = named;
    }

    void argument(String name, String text) {
        if (arguments.put(Names.lower(name), text) != null) {
            throw Problem.invalid("The parameter %s is given twice.", Problem.quote(name));
        }
        if (arguments.size() > MAX_ARGUMENTS) {
            throw Problem.invalid("A job may have up to %d parameters.", MAX_ARGUMENTS);
        }
    }

    /** The name of the input at a position, for formats that have no names. */
    String inputAt(int position) {
        Operation known = requireOperation();
        if (position >= known.inputs().size()) {
            throw Problem.invalid(
                    "The body has a tensor too many. The inputs of %s are: %s.",
                    known.name(), String.join(", ", known.inputs()));
        }
        return known.inputs().get(position);
    }

    <E extends Exception> void input(String name, Description<E> description) throws E {
        if (operation != null) {
            requireInput(operation, name);
        }
        if (inputs.containsKey(Names.lower(name))) {
            throw Problem.invalid("The input %s is given twice.", Problem.quote(name));
        }
        if (inputs.size() == MAX_INPUTS) {
            throw Problem.invalid("A job may have up to %d inputs.", MAX_INPUTS);
        }
        try {
            inputs.put(Names.lower(name), description.read());
        } catch (Problem problem) {
            throw JobRequest.aboutInput(name, problem);
        }
    }

    JobRequest finish() {
        Operation known = requireOperation();
        inputs.keySet().forEach(name -> requireInput(known, name));
        List<WireTensor> ordered = new ArrayList<>(inputs.size());
        for (String name : known.inputs()) {
            WireTensor input = inputs.get(Names.lower(name));
            if (input == null) {
                throw Problem.invalid(
                        "The input '%s' is missing. The inputs of %s are: %s.",
                        name, known.name(), String.join(", ", known.inputs()));
            }
            ordered.add(input.typed() ? input : input.withDtype(known.holdsIndices(name) ? DType.INT64 : bareDtype()));
        }
        return new JobRequest(known, arguments, ordered);
    }

    /** Bare numbers take the precision of the typed floating-point inputs, so that they never widen a job. */
    private DType bareDtype() {
        return inputs.values().stream()
                .filter(input -> input.typed() && input.type().dtype().isInexact())
                .map(input -> input.type().dtype().realPart())
                .reduce(DType::promote)
                .orElse(DType.FLOAT64);
    }

    private Operation requireOperation() {
        if (operation == null) {
            throw Problem.invalid("The job has no 'op'. Name one in the document, which in a form is the part 'job'.");
        }
        return operation;
    }

    private static void requireInput(Operation operation, String name) {
        if (!operation.inputs().contains(name)) {
            Names.match("input of " + operation.name(), name, operation.inputs());
        }
    }
}
