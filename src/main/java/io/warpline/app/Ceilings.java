package io.warpline.app;

import static java.util.Objects.requireNonNull;

import io.quarkus.runtime.configuration.MemorySizeConverter;
import io.warpline.device.MemoryCeiling;
import io.warpline.device.StartupException;
import io.warpline.problem.Problem;

/** How much of each device's memory the settings allow. */
final class Ceilings {
    private static final String DEFAULT_GPU_MEMORY = "80%";
    private static final String DEFAULT_CPU_MEMORY = "25%";

    private Ceilings() {}

    static MemoryCeiling ofGpu(Settings settings) {
        return ceiling(settings.deviceMemory().orElse(DEFAULT_GPU_MEMORY));
    }

    static MemoryCeiling ofCpu(Settings settings) {
        return ceiling(settings.deviceMemory().orElse(DEFAULT_CPU_MEMORY));
    }

    /** Reads a size, or a share of the device. */
    private static MemoryCeiling ceiling(String setting) {
        String text = setting.strip();
        if (text.matches("(100|[1-9]\\d?)%")) {
            long percent = Long.parseLong(text.substring(0, text.length() - 1));
            return total -> total / 100 * percent;
        }
        if (!text.matches("(?i)[1-9]\\d{0,5}[KMGT]|[1-9]\\d{0,17}")) {
            throw new StartupException("WARPLINE_DEVICE_MEMORY cannot be " + Problem.quote(text)
                    + ". Give a size, such as 8G, or a share, such as 50%.");
        }
        long sizeBytes = requireNonNull(new MemorySizeConverter().convert(text)).asLongValue();
        return total -> Math.min(total, sizeBytes);
    }
}
