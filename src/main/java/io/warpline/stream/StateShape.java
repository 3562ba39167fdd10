package io.warpline.stream;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What the state of a stream's keys rests on, and so what its next version must keep.
 *
 * @param initial for each state, the dtype and shape with which a key begins, in words. They are stored, so later releases must keep them.
 */
public record StateShape(String topic, Map<String, String> initial) {
    public static String describe(DType dtype, Shape shape) {
        return dtype.label() + " of shape " + shape;
    }

    /** Reads what {@link #text} wrote. */
    public static StateShape parse(String text) {
        Map<String, String> initial = new LinkedHashMap<>();
        text.lines().skip(1).map(line -> line.split(" ", 2)).forEach(words -> initial.put(words[0], words[1]));
        return new StateShape(text.lines().findFirst().orElse(""), initial);
    }

    public String text() {
        return topic
                + initial.entrySet().stream()
                        .map(state -> "\n" + state.getKey() + " " + state.getValue())
                        .collect(Collectors.joining());
    }

    /** Throws a {@link Problem} if state would be dropped or would no longer fit. New state is fine: each key begins with its initial value. */
    public void requireKeptBy(StateShape next) {
        if (!initial.isEmpty() && !topic.equals(next.topic)) {
            throw conflict("Its state belongs to the keys of the topic %s.".formatted(topic));
        }
        initial.forEach((name, was) -> {
            String now = next.initial.get(name);
            if (now == null) {
                throw conflict("Its keys have the state '%s', which this document lacks.".formatted(name));
            }
            if (!now.equals(was)) {
                throw conflict("The state '%s' began as %s, and would now begin as %s.".formatted(name, was, now));
            }
        });
    }

    private static Problem conflict(String cause) {
        return Problem.of(Code.CONFLICT, "The stream cannot change so. %s To begin anew, delete it first.", cause);
    }
}
