package io.warpline.kafka.replay;

import io.warpline.problem.Names;

/** Whether a dead letter has been sent to the jobs topic again. */
public enum LetterState {
    WAITING,
    REPLAYED,
    /** It does not hold the job, so it cannot be. */
    INCOMPLETE,
    /** It holds a stream's record, and no job. */
    STREAM;

    public static LetterState named(String label) {
        return Names.match("state", label, LetterState.class);
    }

    public String label() {
        return Names.lower(name());
    }
}
