package io.warpline.device;

/** What the processor can afford. */
public final class Cores {
    /** Whether a thread may spin, or work ahead for the JIT compiler, without being in the way of clients. */
    public static final boolean ARE_PLENTY = Runtime.getRuntime().availableProcessors() >= 8;

    private Cores() {}
}
