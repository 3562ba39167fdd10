package io.warpline.ops;

import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** What a job or a step can run: a built-in operation, or a pipeline. */
public interface Routine {
    /** The options of a job that no parameter may be named after. */
    List<String> OPTION_NAMES = List.of("priority", "timeout", "store", "ttl");

    /** Those, and the options that yield to a pipeline's parameter of their name. */
    List<String> ALL_OPTION_NAMES = Stream.concat(OPTION_NAMES.stream(), Stream.of("profile", "integers"))
            .toList();

    /** Of the names that a problem lists. */
    int MAX_LISTED_LENGTH = 1000;

    String name();

    List<String> inputs();

    List<Param<?>> params();

    /** Without the statuses that {@code on_error=nan} adds. */
    List<String> outputs();

    /** The input that a client's name stands for. */
    String inputNamed(String given);

    /** The name of the input at a position, for formats that have no names. */
    default String inputAt(int position) {
        return inputAt(this, position, inputs());
    }

    /** The inputs that it can take, for a reader. */
    default List<String> inputSpelling() {
        return inputs();
    }

    /** The routine as a call with these names uses it. Its inputs include the optional and further ones among them. */
    default Routine taking(Collection<String> given) {
        return this;
    }

    default boolean hasParameter(String name) {
        return params().stream().anyMatch(param -> param.name().equals(name));
    }

    Extent extent();

    /** About what it keeps alive on the heap. A built-in operation is there anyway. */
    default long heapBytes() {
        return 0;
    }

    /** Puts what is given for each input in the order of the inputs. */
    default <T> List<T> inOrder(Map<String, T> given) {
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
                        "The input '%s' is missing. The inputs of %s are: %s.", name, name(), listed(inputSpelling()));
            }
            ordered.add(input);
        }
        return ordered;
    }

    /** Refuses a name that is no parameter. Only a job has options. */
    default void requireKnown(Set<String> names, boolean ofJob) {
        if (!names.isEmpty()) {
            List<String> known = Stream.concat(
                            params().stream().map(Param::name), ofJob ? ALL_OPTION_NAMES.stream() : Stream.empty())
                    .distinct()
                    .toList();
            names.forEach(given -> Names.match("parameter of " + name(), given, known));
        }
    }

    /** The one of {@code names} at a position. */
    static String inputAt(Routine routine, int position, List<String> names) {
        if (position >= names.size()) {
            throw Problem.invalid(
                    "There is a tensor too many. The inputs of %s are: %s.",
                    routine.name(), listed(routine.inputSpelling()));
        }
        return names.get(position);
    }

    private static String listed(List<String> names) {
        return names.isEmpty() ? "none" : StringUtils.abbreviate(String.join(", ", names), MAX_LISTED_LENGTH);
    }
}
