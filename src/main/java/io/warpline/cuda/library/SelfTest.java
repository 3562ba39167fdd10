package io.warpline.cuda.library;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.Nvrtc;
import io.warpline.cuda.driver.Driver;
import io.warpline.cuda.driver.FaultClassifier;
import io.warpline.cuda.driver.GpuContext;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.tensor.DType;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/**
 * The smallest piece of real work for a GPU and for each library. A query would not do, since the driver answers many without asking
 * the card. It keeps all that it needs, so it runs when memory is short. Only threads of the GPU's context may use it.
 */
public final class SelfTest implements FaultClassifier.Controls {
    public static final KernelName KERNEL = KernelName.of("common/self_test.cu", "touch");

    private static final Cufft.Batch TRANSFORM = new Cufft.Batch(DType.COMPLEX64, DType.COMPLEX64, 64, 1);

    /** For each of two inputs, an output and a workspace. */
    private static final long SLOT_BYTES = 64 << 10;

    private static final int SLOTS = 4;

    private final GpuContext context;
    private final Installation libraries;
    private final int architecture;
    private final CUstream stream = CudaStream.create(true);
    private final CUfunction kernel = new CUfunction();
    private final CUdeviceptr memory = new CUdeviceptr();
    private final long cublas;
    private final long cusolver;

    @GuardedBy("this")
    private final KernelCall call = new KernelCall(stream);

    /** {@code binary} is that of {@link #KERNEL}. */
    public SelfTest(GpuContext context, Installation libraries, int architecture, Nvrtc.Binary binary) {
        this.context = context;
        this.libraries = libraries;
        this.architecture = architecture;
        CUmodule module = new CUmodule();
        Driver.check(JCudaDriver.cuModuleLoadData(module, binary.cubin().array()));
        Driver.check(JCudaDriver.cuModuleGetFunction(kernel, module, binary.symbol()));
        Driver.check(JCudaDriver.cuMemAlloc(memory, SLOTS * SLOT_BYTES));
        Driver.check(JCudaDriver.cuMemsetD8Async(memory, (byte) 0, SLOTS * SLOT_BYTES, stream));
        this.cublas = libraries.cublas().createHandle(Driver.addressOf(stream), slot(3), SLOT_BYTES);
        this.cusolver = libraries.cusolver().createHandle(Driver.addressOf(stream));
    }

    @Override
    public synchronized void runKernel() {
        call.with(slot(0)).enqueue(() -> kernel, 1, 1);
        Driver.check(JCudaDriver.cuStreamSynchronize(stream));
    }

    @Override
    public long freeBytes() {
        long[] free = new long[1];
        Driver.check(JCudaDriver.cuMemGetInfo(free, new long[1]));
        return free[0];
    }

    @Override
    public void callLibraries() {
        var _ = libraries.nvrtc().compile(KERNEL, architecture);
        var _ = context.loading(this::compute);
    }

    /** The module goes with the context. */
    @Override
    public void close() {
        libraries.cusolver().destroyHandle(cusolver);
        libraries.cublas().destroyHandle(cublas);
        Driver.check(JCudaDriver.cuStreamDestroy(stream));
        Driver.check(JCudaDriver.cuMemFree(memory));
    }

    private Cufft.Transform compute() {
        libraries.cublas().multiplyScalars(cublas, slot(0), slot(1), slot(2));
        libraries.cusolver().divideScalars(cusolver, slot(0), slot(1), slot(2));
        Cufft.Transform transform = libraries.cufft().plan(TRANSFORM);
        try {
            libraries.cufft().execute(transform, Driver.addressOf(stream), false, slot(0), slot(1), slot(3));
            Driver.check(JCudaDriver.cuStreamSynchronize(stream));
            return transform;
        } finally {
            libraries.cufft().destroy(transform);
        }
    }

    private long slot(int index) {
        return Driver.addressOf(memory) + index * SLOT_BYTES;
    }
}
