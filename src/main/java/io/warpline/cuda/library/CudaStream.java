package io.warpline.cuda.library;

import io.warpline.cuda.driver.Driver;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.device.Block;
import io.warpline.device.DeviceMemory;
import jcuda.driver.CUstream;
import jcuda.driver.CUstream_flags;
import jcuda.driver.JCudaDriver;

/** A CUDA stream, with the library handles and scratch space that belong to it. One thread owns it. */
public final class CudaStream implements AutoCloseable {
    /** With a full arena, the 32 MiB that NVIDIA recommends for Hopper. Earlier cards need less. */
    private static final int CUBLAS_WORKSPACE_ARENAS = 2;

    public final CUstream handle;
    public final Installation libraries;
    public final long cublas;
    final long cusolver;
    final long eigensolverOptions;
    public final FftPlans fftPlans;
    public final KernelCall call;

    private final Block cublasWorkspace;

    public CudaStream(boolean urgent, Installation libraries, DeviceMemory memory, FftPlans fftPlans) {
        this.handle = create(urgent);
        this.call = new KernelCall(handle);
        long address = Driver.addressOf(handle);
        this.libraries = libraries;
        this.cublasWorkspace = memory.keep(CUBLAS_WORKSPACE_ARENAS * memory.arenaBytes());
        this.cublas = libraries.cublas().createHandle(address, cublasWorkspace.address(), cublasWorkspace.sizeBytes());
        this.cusolver = libraries.cusolver().createHandle(address);
        this.eigensolverOptions = libraries.eigensolver().createOptions();
        this.fftPlans = fftPlans;
    }

    /** The GPU starts the work of an urgent stream ahead of other streams' waiting work. */
    public static CUstream create(boolean urgent) {
        int[] least = new int[1];
        int[] greatest = new int[1];
        Driver.check(JCudaDriver.cuCtxGetStreamPriorityRange(least, greatest));
        CUstream stream = new CUstream();
        Driver.check(JCudaDriver.cuStreamCreateWithPriority(
                stream, CUstream_flags.CU_STREAM_NON_BLOCKING, urgent ? greatest[0] : least[0]));
        return stream;
    }

    public void synchronize() {
        Driver.check(JCudaDriver.cuStreamSynchronize(handle));
    }

    @Override
    public void close() {
        libraries.eigensolver().destroyOptions(eigensolverOptions);
        libraries.cusolver().destroyHandle(cusolver);
        libraries.cublas().destroyHandle(cublas);
        Driver.check(JCudaDriver.cuStreamDestroy(handle));
        cublasWorkspace.close();
    }
}
