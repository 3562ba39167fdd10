package io.warpline.cuda.compile;

import io.warpline.device.StartupException;

/** The machine has a GPU and every library for it, but NVRTC cannot compile. That is damage, and no reason to use the CPU. */
public final class BrokenCompilerException extends StartupException {
    private static final long serialVersionUID = 1;

    public BrokenCompilerException(String reason) {
        super(reason);
    }
}
