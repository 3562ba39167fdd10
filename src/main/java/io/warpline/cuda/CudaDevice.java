package io.warpline.cuda;

import com.github.benmanes.caffeine.cache.stats.CacheStats;
import io.warpline.cuda.compile.BrokenCompilerException;
import io.warpline.cuda.compile.KernelCache;
import io.warpline.cuda.compile.Nvrtc;
import io.warpline.cuda.driver.Card;
import io.warpline.cuda.driver.GpuContext;
import io.warpline.cuda.driver.Hardware;
import io.warpline.cuda.driver.Library;
import io.warpline.cuda.driver.Nvml;
import io.warpline.cuda.driver.PinnedRanges;
import io.warpline.cuda.library.FftPlans;
import io.warpline.cuda.library.Installation;
import io.warpline.cuda.library.SelfTest;
import io.warpline.device.Device;
import io.warpline.device.DeviceInfo;
import io.warpline.device.DeviceMemory;
import io.warpline.device.Lane;
import io.warpline.device.MemoryCeiling;
import io.warpline.device.Program;
import io.warpline.device.Sensor;
import io.warpline.device.StartupException;
import io.warpline.plan.Plan;
import io.warpline.work.CostModel;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Map;
import jcuda.driver.JCudaDriver;

/** One GPU. */
final class CudaDevice implements Device, AutoCloseable {
    final Hardware hardware;

    final KernelCache kernels;
    final FftPlans fftPlans;

    private final Installation installation;
    private final DeviceInfo info;
    private final GpuContext context;
    private final DeviceMemory memory;
    private final CostModel costModel;
    private final Nvml nvml;

    /** Throws unless the card and the libraries pass their self-test. */
    CudaDevice(
            String id,
            Card card,
            Installation installation,
            PinnedRanges pinned,
            MemoryCeiling ceiling,
            Path kernelCache) {
        long limitBytes = ceiling.bytesOf(card.memoryBytes());
        this.installation = installation;
        this.info = new DeviceInfo(
                id,
                "gpu",
                card.name(),
                card.uuid(),
                card.computeCapability(),
                card.hardware().multiprocessors(),
                card.memoryBytes(),
                installation.versions());
        this.hardware = card.hardware();
        Nvrtc.Binary selfTest = compileSelfTest(id, card, installation.nvrtc());
        this.context = new GpuContext(
                card, pinned, joined -> new SelfTest(joined, installation, card.architecture(), selfTest));
        this.memory = new DeviceMemory(context.deviceMemory(), limitBytes);
        this.costModel = CostModel.ofGpu(hardware.multiprocessors(), hardware.hasFastDoubles());
        this.kernels = new KernelCache(
                context, installation.nvrtc(), card.architecture(), hardware.blockSharedBytes(), kernelCache);
        this.fftPlans = new FftPlans(context, installation.cufft());
        this.nvml = new Nvml(card.uuid(), card.boardUuid());
        kernels.request(Steps.STAND_INS, "");
    }

    @Override
    public DeviceInfo info() {
        return info;
    }

    @Override
    public DeviceMemory memory() {
        return memory;
    }

    @Override
    public CostModel costModel() {
        return costModel;
    }

    @Override
    public Map<Sensor, Double> sensors() {
        return nvml.read();
    }

    @Override
    public Map<String, CacheStats> caches() {
        return Map.of(
                "kernels",
                kernels.lookups(),
                KERNEL_FILES,
                kernels.fileLookups(),
                "fft-plans",
                fftPlans.lookups.snapshot());
    }

    @Override
    public Program load(Plan plan) {
        return new CudaProgram(
                plan, kernels, fftPlans, costModel, installation.driverVersion() >= GraphRecorder.MIN_DRIVER_FOR_LOOPS);
    }

    @Override
    public void write(MemorySegment source, long address) {
        context.copy(source, address, (host, device, size) -> JCudaDriver.cuMemcpyHtoD(device, host, size));
    }

    @Override
    public void read(long address, MemorySegment target) {
        context.copy(target, address, JCudaDriver::cuMemcpyDtoH);
    }

    @Override
    public Lane openLane(Lane.Kind kind) {
        context.join();
        return new CudaLane(kind, installation, memory, context, fftPlans, name -> kernels.get(name, ""));
    }

    GpuContext context() {
        return context;
    }

    @Override
    public void close() {
        kernels.close();
        fftPlans.close();
        memory.close();
        context.close();
    }

    /** Never from the kernel cache, which would hide a compiler that has broken since. */
    private static Nvrtc.Binary compileSelfTest(String id, Card card, Nvrtc nvrtc) {
        if (!nvrtc.supports(card.architecture())) {
            throw new StartupException("Kernels cannot be compiled for " + id + " (" + card.name()
                    + ", compute capability " + card.computeCapability() + ") with CUDA " + nvrtc.version() + ". "
                    + (card.architecture() < Nvrtc.MIN_ARCHITECTURE
                            ? "Use a card of 7.0 or newer."
                            : "Install libraries that support it: CUDA 12 for 7.0, or newer ones for a newer card."));
        }
        try {
            return nvrtc.compile(SelfTest.KERNEL, card.architecture());
        } catch (Library.Refusal refusal) {
            throw new BrokenCompilerException("NVRTC " + nvrtc.version()
                    + " cannot compile. Install it again, with libnvrtc-builtins beside it, or set WARPLINE_DEVICES=cpu. The cause: "
                    + refusal.getMessage());
        }
    }
}
