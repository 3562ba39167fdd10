package io.warpline.cuda.steps;

import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.library.Cufft;
import io.warpline.cuda.library.LibraryContext;
import io.warpline.device.Frame;
import io.warpline.plan.Buffer;
import java.util.function.Consumer;

/** What a step needs of the launch that it is part of. */
public interface LaunchContext extends LibraryContext {
    /** Starts a kernel's call with these addresses and integers. */
    KernelCall kernelWith(long... parameters);

    /** Enqueues work that sees only a window of the frame. */
    void within(Frame window, Consumer<LaunchContext> work);

    /** A plan that is this launch's until it ends. */
    Cufft.Transform transform(Cufft.Batch batch);

    void zero(long address, long sizeBytes);

    default void zero(Buffer buffer) {
        zero(frame().address(buffer), frame().sizeBytes(buffer));
    }

    /** Copies the first job's elements to the others, twice as many each time. */
    default void repeat(Buffer buffer) {
        long totalBytes = frame().sizeBytes(buffer);
        for (long done = buffer.sizeBytes(); done < totalBytes; done *= 2) {
            copy(frame().address(buffer), frame().address(buffer) + done, Math.min(done, totalBytes - done));
        }
    }
}
