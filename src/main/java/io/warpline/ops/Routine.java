package io.warpline.ops;

import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a job or a step can run: a built-in operation, or a pipeline. */
public abstract sealed class Routine permits Operation, Pipeline {
    /** The options of a job that no parameter may be named after. */
    public static final List<String> OPTION_NAMES = List.of("priority", "timeout", "store", "ttl");

    public abstract String name();

    public abstract List<String> inputs();

    public abstract List<Param<?>> params();

    /** Without the statuses that {@code on_error=nan} adds. */
    public abstract List<String> outputs();

    /** The input that a client's name stands for. */
    public abstract String inputNamed(String given);

    /** The dtype that bare numbers have in this input, unless that follows from the other inputs. */
    public abstract Optional<DType> bareDtype(String input);

    /** How many tensors its steps bring along. They follow the inputs. */
    abstract int attachmentCount();

    /** How many built-in operations it runs. */
    abstract int stepCount();

    /**
     * Adds its operations to a graph, and returns its outputs by name.
     *
     * @param step the step that runs it, or null if the job does
     * @param sources its inputs, then its attachments
     */
    abstract Map<String, Graph.Source> addTo(
            Graph graph, @Nullable String step, Map<String, String> arguments, List<Graph.Source> sources);

    /** Checks what needs no inputs: the references, and the parameters with their defaults. */
    public final void check() {
        var _ = new Graph(this, Map.of());
    }

    /** Puts what is given for each input in the order of the inputs. */
    public final <T> List<T> inOrder(Map<String, T> given) {
        Map<String, T> matched = new HashMap<>();
        given.forEach((name, input) -> {
            if (matched.put(inputNamed(name), input) != null) {
                throw Problem.invalid("The input %s is given twice.", Problem.quote(name));
            }
        });
        List<T> ordered = new ArrayList<>(given.size());
        for (String name : inputs()) {
            T input = matched.get(name);
            if (input == null) {
                throw Problem.invalid(
                        "The input '%s' is missing. The inputs of %s are: %s.",
                        name, name(), String.join(", ", inputs()));
            }
            ordered.add(input);
        }
        return ordered;
    }

    /** Refuses a name that is no parameter, and a bad value even if nothing will need it. Only a job has options. */
    final void checkArguments(Map<String, String> arguments, boolean ofJob) {
        List<String> known = Stream.concat(
                        params().stream().map(Param::name), ofJob ? OPTION_NAMES.stream() : Stream.empty())
                .toList();
        arguments.keySet().forEach(given -> Names.match("parameter of " + name(), given, known));
        params().forEach(param -> param.from(arguments));
    }
}
