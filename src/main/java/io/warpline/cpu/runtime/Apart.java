package io.warpline.cpu.runtime;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * Calls that the JVM does not inline. It otherwise compiles a bulk copy or an inner loop again into each of its callers, which takes it
 * tenths of a second each time, while the loops of a new job wait their turn at a tenth of their speed. A call costs a few nanoseconds.
 */
public final class Apart {
    /** The JVM sees through a handle only if it is a constant, and an array's element is none. */
    private static final MethodHandle[] RUN = {handle()};

    private Apart() {}

    public static void run(Runnable work) {
        try {
            RUN[0].invokeExact(work);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError("A Runnable threw a checked exception", e);
        }
    }

    private static MethodHandle handle() {
        try {
            return MethodHandles.publicLookup().findVirtual(Runnable.class, "run", MethodType.methodType(void.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Runnable has no run", e);
        }
    }
}
