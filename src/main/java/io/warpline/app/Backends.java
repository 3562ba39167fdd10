package io.warpline.app;

import io.warpline.cpu.CpuBackend;
import io.warpline.cuda.CudaBackend;
import io.warpline.cuda.compile.BrokenCompilerException;
import io.warpline.device.Backend;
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

    private static Backend gpusOrCpu(Settings settings, long machineBytes) {
        try {
            return gpus(settings, List.of());
        } catch (BrokenCompilerException e) {
            throw e;
        } catch (StartupException e) {
            Backend cpu = cpu(settings, 1, machineBytes);
            LOG.warnf("No GPU is usable, so jobs will run on the CPU. %s", e.reason());
            return cpu;
        }
    }

    private static Backend gpus(Settings settings, List<Integer> ordinals) {
        return CudaBackend.open(
                ordinals, Ceilings.ofGpu(settings), settings.kernelCache().orElseGet(Backends::userCache));
    }

    private static Backend cpu(Settings settings, int count, long machineBytes) {
        return new CpuBackend(count, machineBytes, Ceilings.ofCpu(settings).bytesOf(machineBytes));
    }

    private static Path userCache() {
        String cache = Objects.requireNonNullElse(System.getenv("XDG_CACHE_HOME"), "");
        return (cache.isEmpty() ? Path.of(System.getProperty("user.home"), ".cache") : Path.of(cache))
                .resolve("warpline", "kernels");
    }
}
