package io.warpline.app;

import static java.util.Objects.requireNonNull;

import io.quarkus.runtime.configuration.MemorySizeConverter;
import io.warpline.cpu.CpuBackend;
import io.warpline.cuda.CudaBackend;
import io.warpline.device.Backend;
import io.warpline.device.MemoryCeiling;
import io.warpline.device.StartupException;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jboss.logging.Logger;

/** Opens the back end that the settings ask for. */
final class Backends {
    private static final Logger LOG = Logger.getLogger(Backends.class);
    private static final String DEFAULT_GPU_MEMORY = "80%";
    private static final String DEFAULT_CPU_MEMORY = "25%";

    private Backends() {}

    static Backend open(Settings settings, long machineBytes) {
        String choice = Names.lower(settings.devices()).replaceAll("\\s", "");
        List<String> names = List.of(choice.split(",", -1));
        if (names.stream().allMatch("cpu"::equals)) {
            return cpu(settings, names.size(), machineBytes);
        }
        if (names.stream().allMatch(name -> name.matches("\\d{1,4}"))) {
            return gpus(settings, names.stream().map(Integer::valueOf).toList());
        }
        return switch (choice) {
            case "gpu" -> gpus(settings, List.of());
            case "auto" -> gpusOrCpu(settings, machineBytes);
            default ->
                throw new StartupException("WARPLINE_DEVICES cannot be " + Problem.quote(settings.devices())
                        + ". Use auto, gpu, cpu, or GPU numbers such as 0,2.");
        };
    }

    /** Reads a size, or a share of the device. */
    static MemoryCeiling ceiling(String setting) {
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

    private static Backend gpusOrCpu(Settings settings, long machineBytes) {
        try {
            return gpus(settings, List.of());
        } catch (StartupException e) {
            Backend cpu = cpu(settings, 1, machineBytes);
            LOG.warnf("No GPU is usable, so jobs will run on the CPU. %s", e.reason());
            return cpu;
        }
    }

    private static Backend gpus(Settings settings, List<Integer> ordinals) {
        return CudaBackend.open(
                ordinals,
                ceiling(settings.deviceMemory().orElse(DEFAULT_GPU_MEMORY)),
                settings.kernelCache().orElseGet(Backends::userCache));
    }

    private static Backend cpu(Settings settings, int count, long machineBytes) {
        return new CpuBackend(
                count,
                machineBytes,
                ceiling(settings.deviceMemory().orElse(DEFAULT_CPU_MEMORY)).bytesOf(machineBytes));
    }

    private static Path userCache() {
        String cache = Objects.requireNonNullElse(System.getenv("XDG_CACHE_HOME"), "");
        return (cache.isEmpty() ? Path.of(System.getProperty("user.home"), ".cache") : Path.of(cache))
                .resolve("warpline", "kernels");
    }
}
