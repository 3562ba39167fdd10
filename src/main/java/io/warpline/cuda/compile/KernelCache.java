package io.warpline.cuda.compile;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.stats.CacheStats;
import io.warpline.cuda.driver.Driver;
import io.warpline.cuda.driver.FairExecutor;
import io.warpline.cuda.driver.GpuContext;
import io.warpline.cuda.driver.Kernel;
import io.warpline.device.Futures;
import io.warpline.device.NativeFunction;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.lang.foreign.Linker;
import java.lang.ref.Cleaner;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import jcuda.driver.CUfunction;
import jcuda.driver.CUfunction_attribute;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The kernels loaded on one GPU. Pipelines fuse ever new formulas, so the cache is bounded, and a kernel that has left it is unloaded
 * once no program holds it either.
 *
 * <p>A kernel arrives in one of three ways. It is compiled for a job that waits, it is read from the disk, or it is compiled in the
 * background at a low priority. Each way has threads of its own, away from the lanes, and waits for another only over the same kernel.
 */
public final class KernelCache implements KernelLoader, AutoCloseable {
    /** For each tenant. */
    private static final int MAX_IN_BACKGROUND = 256;

    private static final Logger LOG = Logger.getLogger(KernelCache.class);
    private static final int MAX_KERNELS = 4096;

    /** For each tenant. */
    private static final int MAX_WAITING = 1024;

    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMinutes(1);
    private static final Cleaner UNLOADER = Cleaner.create();

    private static final int CORES = Runtime.getRuntime().availableProcessors();
    private static final int COMPILER_THREADS = Math.clamp(CORES / 2, 2, 8);
    private static final int BACKGROUND_THREADS = Math.clamp(CORES / 4, 1, 4);

    /** On Linux it is a thread's own. Such a thread gets a tenth of a core that another wants. */
    private static final int BACKGROUND_NICENESS = 10;

    private final NativeFunction setPriority =
            new NativeFunction(Linker.nativeLinker().defaultLookup(), "setpriority", "i:iii");
    private final GpuContext context;
    private final Nvrtc nvrtc;
    private final int architecture;
    private final int sharedBytes;
    private final KernelStore store;
    private final ExecutorService compilers;
    private final ExecutorService loader;
    private final ExecutorService backgroundCompilers;
    private final Cache<KernelName, Kernel> loaded =
            Caffeine.newBuilder().maximumSize(MAX_KERNELS).recordStats().build();
    private final Cache<KernelName, Boolean> failed = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(MAX_KERNELS)
            .expireAfterWrite(PAUSE_AFTER_FAILURE)
            .build();
    private final FairExecutor<KernelName, Kernel> compiling;
    private final FairExecutor<KernelName, Optional<Kernel>> reading;
    private final BackgroundQueue<KernelName> background;

    public KernelCache(GpuContext context, Nvrtc nvrtc, int architecture, int sharedBytes, Path cacheFolder) {
        this.context = context;
        this.nvrtc = nvrtc;
        this.architecture = architecture;
        this.sharedBytes = sharedBytes;
        this.store = new KernelStore(cacheFolder, nvrtc.version(), Nvrtc.options(architecture));
        this.compilers = context.newThreads("compiler", COMPILER_THREADS);
        this.loader = context.newThreads("loader", 1);
        this.backgroundCompilers = context.newThreads("background", BACKGROUND_THREADS);
        this.compiling = new FairExecutor<>(
                compilers,
                MAX_WAITING,
                KernelCache::refusal,
                name -> context.faults.guard(() -> load(name, binaryOf(name))));
        this.reading = new FairExecutor<>(
                loader,
                MAX_WAITING,
                KernelCache::refusal,
                name -> context.faults.guard(() -> store.find(name).map(binary -> load(name, binary))));
        this.background = new BackgroundQueue<>(
                backgroundCompilers, BACKGROUND_THREADS, MAX_IN_BACKGROUND, this::compileInBackground);
    }

    @Override
    public @Nullable Kernel lookUp(KernelName name) {
        return loaded.getIfPresent(name);
    }

    @Override
    public @Nullable Kernel peek(KernelName name) {
        return loaded.policy().getIfPresentQuietly(name);
    }

    @Override
    public CompletableFuture<Kernel> get(KernelName name, String tenant) {
        Kernel kernel = peek(name);
        return kernel == null ? compiling.submit(name, tenant) : CompletableFuture.completedFuture(kernel);
    }

    @Override
    public CompletableFuture<Optional<Kernel>> read(KernelName name, String tenant) {
        return reading.submit(name, tenant);
    }

    @Override
    public void request(List<KernelName> names, String tenant) {
        background.request(names, tenant);
    }

    public CacheStats lookups() {
        return loaded.stats();
    }

    public CacheStats fileLookups() {
        return store.lookups.snapshot();
    }

    /** It waits for the compilations that have begun, so as not to exit inside NVRTC. The modules go with the context. */
    @Override
    public void close() {
        background.close();
        backgroundCompilers.close();
        loader.close();
        compilers.close();
    }

    private static Problem refusal() {
        return Problem.of(Code.OVERLOADED, "%d new kernels are waiting to be compiled. Try again later.", MAX_WAITING);
    }

    /** Another thread loads it, since that holds locks of the driver's that the lanes need. */
    private void compileInBackground(KernelName name) {
        if (peek(name) != null || failed.getIfPresent(name) != null) {
            return;
        }
        try {
            setPriority.call(0, 0, BACKGROUND_NICENESS);
            Nvrtc.Binary binary = binaryOf(name);
            var _ = Futures.join(CompletableFuture.supplyAsync(() -> load(name, binary), loader));
        } catch (RuntimeException | Error e) {
            failed.put(name, true);
            LOG.warnf(
                    "A kernel cannot be prepared in the background, so jobs may be slower. The cause: %s",
                    e.getMessage());
        }
    }

    private Nvrtc.Binary binaryOf(KernelName name) {
        return store.get(name, () -> nvrtc.compile(name, architecture));
    }

    private Kernel load(KernelName name, Nvrtc.Binary binary) {
        return context.loading(() -> {
            Kernel known = peek(name);
            Kernel kernel = known == null ? kernelOf(binary) : known;
            loaded.put(name, kernel);
            return kernel;
        });
    }

    private Kernel kernelOf(Nvrtc.Binary binary) {
        CUmodule module = new CUmodule();
        Driver.check(JCudaDriver.cuModuleLoadData(module, binary.cubin().array()));
        CUfunction function = new CUfunction();
        Driver.check(JCudaDriver.cuModuleGetFunction(function, module, binary.symbol()));
        allowAllSharedMemory(function);
        Kernel kernel = () -> function;
        UNLOADER.register(kernel, () -> unload(module));
        return kernel;
    }

    /** Otherwise a launch could ask for only 48 KiB. */
    private void allowAllSharedMemory(CUfunction function) {
        int[] declared = new int[1];
        Driver.check(JCudaDriver.cuFuncGetAttribute(
                declared, CUfunction_attribute.CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function));
        Driver.check(JCudaDriver.cuFuncSetAttribute(
                function,
                CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                sharedBytes - declared[0]));
    }

    /** After closing this throws, which the cleaner ignores. */
    private void unload(CUmodule module) {
        compilers.execute(() -> context.loading(() -> JCudaDriver.cuModuleUnload(module)));
    }
}
