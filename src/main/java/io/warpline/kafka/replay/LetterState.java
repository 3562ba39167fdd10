package io.warpline.kafka.replay;

import io.warpline.problem.Names;
import java.util.stream.Stream;

/** Whether a dead letter has been sent to the jobs topic again. */
public enum LetterState {
    WAITING,
    REPLAYED,
    /** It does not hold the job, so it cannot be. */
    INCOMPLETE;

    public static LetterState named(String label) {
        return values()[
                Names.indexOf(
                        "state",
                        label,
                        Stream.of(values()).map(LetterState::label).toList())];
    }

    public String label() {
        return Names.lower(name());
    }
}
