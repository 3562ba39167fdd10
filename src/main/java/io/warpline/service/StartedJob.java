package io.warpline.service;

import io.warpline.engine.schedule.Completion;
import io.warpline.service.admission.Answer;
import java.util.concurrent.CompletableFuture;

/** A synchronous job that is on its way to the engine. */
interface StartedJob {
    CompletableFuture<Completion> outcome();

    Answer answer(String id, Completion completion);

    /** Cancels it if it has not ended. No answer is asked for afterwards. */
    void abandon();
}
