package io.warpline.cuda;

import com.github.benmanes.caffeine.cache.AsyncLoadingCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;

/**
 * The kernels loaded on one GPU. They are compiled on demand, away from the lanes. Nothing is evicted: a kernel depends
 * only on an operation, dtypes and a size class, never on a shape, so there are a few thousand at most.
 */
final class Kernels implements AutoCloseable {
    private static final int COMPILER_THREADS = Math.clamp(Runtime.getRuntime().availableProcessors() / 2, 2, 8);

    private final GpuContext context;
    private final Nvrtc nvrtc;
    private final int architecture;
    private final KernelStore store;
    private final ExecutorService compilers;
    private final AsyncLoadingCache<KernelName, CUfunction> functions;

    Kernels(GpuContext context, Nvrtc nvrtc, int architecture, Path cacheFolder) {
        this.context = context;
        this.nvrtc = nvrtc;
        this.architecture = architecture;
        this.store = new KernelStore(cacheFolder, nvrtc.version() + " sm_" + architecture);
        this.compilers = context.newThreads("compiler", COMPILER_THREADS);
        this.functions = Caffeine.newBuilder().executor(compilers).buildAsync(this::load);
    }

    CompletableFuture<CUfunction> get(KernelName name) {
        return functions.get(name);
    }

    /** The modules go with the context. */
    @Override
    public void close() {
        compilers.close();
    }

    private CUfunction load(KernelName name) {
        Nvrtc.Binary binary = store.get(name, () -> nvrtc.compile(name, architecture));
        return context.loading(() -> functionOf(binary));
    }

    private static CUfunction functionOf(Nvrtc.Binary binary) {
        CUmodule module = new CUmodule();
        Driver.check(JCudaDriver.cuModuleLoadData(module, binary.cubin().array()));
        CUfunction function = new CUfunction();
        Driver.check(JCudaDriver.cuModuleGetFunction(function, module, binary.symbol()));
        return function;
    }
}
