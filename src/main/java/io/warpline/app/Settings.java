package io.warpline.app;

import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** Every setting. In the environment, {@code maxJobs} is {@code WARPLINE_MAX_JOBS}. */
@ConfigMapping(prefix = "warpline")
public interface Settings {
    /** {@code auto}, {@code gpu}, {@code cpu}, or a list such as {@code 0,2}. */
    @WithDefault("auto")
    String devices();

    /** The largest body, and the most that its tensors may take once decoded. */
    @WithDefault("2G")
    MemorySize maxRequestSize();

    /** The most that a job's outputs may take. */
    @WithDefault("2G")
    MemorySize maxResultSize();

    /** The bytes of all tensors in flight. By default, half of what the machine or container has. */
    Optional<MemorySize> hostMemory();

    /** A ceiling for each device: a size, or a share such as {@code 50%}. By default 80% of a GPU, or 25% of the machine for the CPU. */
    Optional<String> deviceMemory();

    /** How many jobs may be in flight. */
    @WithDefault("16384")
    int maxJobs();

    /** Each device's lanes for small jobs. */
    @WithDefault("2")
    int smallLanes();

    /** Each device's lanes for large jobs. */
    @WithDefault("3")
    int largeLanes();

    /** How long a client may take to send or read each mebibyte. */
    @WithDefault("60s")
    Duration transferTimeout();

    /** Where compiled kernels are kept. By default, in the user's cache folder. */
    Optional<Path> kernelCache();

    /** Where saved pipelines and tensors live. */
    @WithDefault("data")
    Path dataDir();

    /** What each tenant's stored tensors may take. */
    @WithDefault("32G")
    MemorySize maxStoredSize();

    /** A folder of pipelines and tensors that are saved at start-up. */
    Optional<Path> preloadDir();

    /** How long accepted jobs have to finish, once the service is told to stop. */
    @WithDefault("25s")
    Duration shutdownGrace();
}
