package io.warpline.app;

import io.warpline.device.MemoryCeiling;

/** How much of each device's memory the settings allow. */
final class Ceilings {
    private static final int DEFAULT_GPU_PERCENT = 80;
    private static final int DEFAULT_CPU_PERCENT = 25;

    private Ceilings() {}

    static MemoryCeiling ofGpu(Settings settings) {
        return settings.deviceMemory().orElse(share(DEFAULT_GPU_PERCENT));
    }

    static MemoryCeiling ofCpu(Settings settings) {
        return settings.deviceMemory().orElse(share(DEFAULT_CPU_PERCENT));
    }

    static MemoryCeiling share(int percent) {
        return total -> total / 100 * percent;
    }
}
