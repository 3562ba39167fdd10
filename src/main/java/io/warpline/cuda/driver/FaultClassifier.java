package io.warpline.cuda.driver;

import io.warpline.device.DeviceLostException;
import io.warpline.problem.Problem;
import java.util.function.Supplier;

/**
 * Decides whether a call failed because of its job or because of the GPU.
 *
 * <p>Codes cannot tell. A library gives one status for a card that has gone, for memory that has run out, and for an input that it
 * cannot handle. So after a failure the GPU is given work that is known to be good. If that fails too, every job would.
 */
public final class FaultClassifier {
    /** With less than this free, a library cannot load its code, and reports that as an internal error. */
    static final long MIN_FREE_BYTES = 128L << 20;

    /** Work that is known to be good. Each method throws if it fails. */
    public interface Controls {
        /** It allocates nothing. */
        void runKernel();

        long freeBytes();

        /** Calls each library, the compiler included. */
        void callLibraries();

        /** Frees what it keeps. */
        default void close() {}
    }

    private final Controls controls;

    FaultClassifier(Controls controls) {
        this.controls = controls;
    }

    /**
     * Makes the calls. If they fail, it throws a {@link DeviceLostException} when the GPU is to blame, a passing {@link Problem} when
     * memory is short, and otherwise what they threw.
     */
    public <T> T guard(Supplier<T> calls) {
        try {
            return calls.get();
        } catch (DeviceLostException lost) {
            throw lost;
        } catch (RuntimeException failure) {
            throw verdictOn(failure);
        }
    }

    private RuntimeException verdictOn(RuntimeException failure) {
        try {
            controls.runKernel();
        } catch (RuntimeException control) {
            return lost(failure, control);
        }
        if (!(failure instanceof Library.Refusal)) {
            return failure;
        }
        try {
            if (controls.freeBytes() < MIN_FREE_BYTES) {
                return Driver.outOfMemory("NVIDIA's libraries");
            }
            controls.callLibraries();
            return failure;
        } catch (Problem noMemory) {
            return noMemory;
        } catch (RuntimeException control) {
            return lost(failure, control);
        }
    }

    private static DeviceLostException lost(RuntimeException failure, RuntimeException control) {
        return new DeviceLostException("The GPU fails its self-test: " + control.getMessage()
                + ". It was tested because of this: " + failure.getMessage());
    }
}
