package io.warpline.cuda.compile;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.stats.CacheStats;
import io.warpline.cuda.driver.Driver;
import io.warpline.cuda.driver.FairExecutor;
import io.warpline.cuda.driver.GpuContext;
import io.warpline.cuda.driver.Kernel;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.lang.ref.Cleaner;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import jcuda.driver.CUfunction;
import jcuda.driver.CUfunction_attribute;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;

/**
 * The kernels loaded on one GPU. They are compiled on demand, away from the lanes. Only small matrices have
 * kernels for their shape, but pipelines fuse ever new expressions. So the cache is bounded, and a kernel that has left it is unloaded once no program
 * holds it either.
 */
public final class KernelCache implements AutoCloseable {
    private static final int MAX_KERNELS = 4096;
    /** For each tenant. */
    private static final int MAX_WAITING = 1024;

    private static final Cleaner UNLOADER = Cleaner.create();
    private static final int COMPILER_THREADS = Math.clamp(Runtime.getRuntime().availableProcessors() / 2, 2, 8);

    private final GpuContext context;
    private final Nvrtc nvrtc;
    private final int architecture;
    private final int sharedBytes;
    private final KernelStore store;
    private final ExecutorService compilers;
    private final Cache<KernelName, Kernel> loaded =
            Caffeine.newBuilder().maximumSize(MAX_KERNELS).recordStats().build();
    private final FairExecutor<KernelName, Kernel> loading;

    public KernelCache(GpuContext context, Nvrtc nvrtc, int architecture, int sharedBytes, Path cacheFolder) {
        this.context = context;
        this.nvrtc = nvrtc;
        this.architecture = architecture;
        this.sharedBytes = sharedBytes;
        this.store = new KernelStore(cacheFolder, nvrtc.version(), Nvrtc.options(architecture));
        this.compilers = context.newThreads("compiler", COMPILER_THREADS);
        this.loading = new FairExecutor<>(
                compilers,
                MAX_WAITING,
                () -> Problem.of(
                        Code.OVERLOADED, "%d new kernels are waiting to be compiled. Try again later.", MAX_WAITING),
                name -> context.faults.guard(() -> load(name)));
    }

    public CompletableFuture<Kernel> get(KernelName name, String tenant) {
        Kernel kernel = loaded.getIfPresent(name);
        return kernel == null ? loading.submit(name, tenant) : CompletableFuture.completedFuture(kernel);
    }

    public CacheStats lookups() {
        return loaded.stats();
    }

    public CacheStats fileLookups() {
        return store.lookups.snapshot();
    }

    /** The modules go with the context. */
    @Override
    public void close() {
        compilers.close();
    }

    private Kernel load(KernelName name) {
        Nvrtc.Binary binary = store.get(name, () -> nvrtc.compile(name, architecture));
        Kernel kernel = context.loading(() -> kernelOf(binary));
        loaded.put(name, kernel);
        return kernel;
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
