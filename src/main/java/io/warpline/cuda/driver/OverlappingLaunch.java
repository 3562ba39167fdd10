package io.warpline.cuda.driver;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.device.NativeFunction;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Launches a kernel so that it may start before the previous one has ended, which CUDA calls a programmatic dependent launch. */
final class OverlappingLaunch {
    private static final int PROGRAMMATIC_STREAM_SERIALIZATION = 6;

    // The layouts of CUlaunchConfig, which begins with seven ints, and of CUlaunchAttribute.
    private static final long CONFIG_BYTES = 56;
    private static final long STREAM_OFFSET = 32;
    private static final long ATTRIBUTES_OFFSET = 40;
    private static final long ATTRIBUTE_COUNT_OFFSET = 48;
    private static final long ATTRIBUTE_BYTES = 72;
    private static final long VALUE_OFFSET = 8;

    private final NativeFunction launch = new NativeFunction(
            NativeLibraries.open(NativeLibraries.DRIVER).orElseThrow(), "cuLaunchKernelEx", "i:plll");

    /** The attribute follows it. */
    private final MemorySegment config = Arena.ofAuto().allocate(CONFIG_BYTES + ATTRIBUTE_BYTES, Long.BYTES);

    OverlappingLaunch(long stream) {
        config.set(JAVA_LONG, STREAM_OFFSET, stream);
        config.set(JAVA_LONG, ATTRIBUTES_OFFSET, config.address() + CONFIG_BYTES);
        config.set(JAVA_INT, ATTRIBUTE_COUNT_OFFSET, 1);
        config.set(JAVA_INT, CONFIG_BYTES, PROGRAMMATIC_STREAM_SERIALIZATION);
        config.set(JAVA_INT, CONFIG_BYTES + VALUE_OFFSET, 1);
    }

    void enqueue(Kernel kernel, int blocks, int threads, int sharedBytes, long parameters) {
        config.copyFrom(MemorySegment.ofArray(new int[] {blocks, 1, 1, threads, 1, 1, sharedBytes}));
        Driver.check((int) launch.call(config, Driver.addressOf(kernel.function()), parameters, 0L));
    }
}
