package io.warpline.cuda;

import com.github.benmanes.caffeine.cache.stats.CacheStats;
import io.warpline.device.Device;
import io.warpline.device.DeviceInfo;
import io.warpline.device.DeviceMemory;
import io.warpline.device.Lane;
import io.warpline.device.MemoryCeiling;
import io.warpline.device.Program;
import io.warpline.device.Sensor;
import io.warpline.device.StartupException;
import io.warpline.ops.Plan;
import io.warpline.work.CostModel;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdevice_attribute;
import jcuda.driver.CUuuid;
import jcuda.driver.JCudaDriver;

/** One GPU. */
final class CudaDevice implements Device, AutoCloseable {
    /** Volta. The kernels index their parameters in place, which older cards cannot. */
    private static final int MIN_ARCHITECTURE = 70;

    private static final int MAX_NAME_BYTES = 256;

    /** The most shared memory that a block may have. */
    final int sharedBytes;

    private final Installation installation;
    private final DeviceInfo info;
    private final GpuContext context;
    private final DeviceMemory memory;
    private final CostModel costModel;
    private final Kernels kernels;
    private final FftPlans fftPlans;
    private final Nvml nvml;

    CudaDevice(
            String id,
            int ordinal,
            Installation installation,
            PinnedRanges pinned,
            MemoryCeiling ceiling,
            Path kernelCache) {
        CUdevice device = new CUdevice();
        Driver.check(JCudaDriver.cuDeviceGet(device, ordinal));
        int major = attribute(device, CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
        int minor = attribute(device, CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
        int architecture = 10 * major + minor;
        long[] totalBytes = new long[1];
        Driver.check(JCudaDriver.cuDeviceTotalMem(totalBytes, device));

        this.installation = installation;
        this.info = new DeviceInfo(
                id,
                "gpu",
                nameOf(device),
                uuidOf(device),
                major + "." + minor,
                attribute(device, CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                totalBytes[0],
                installation.versions());
        if (architecture < MIN_ARCHITECTURE || !installation.nvrtc().supports(architecture)) {
            throw new StartupException(
                    "Kernels cannot be compiled for " + id + " (" + info.name() + ", compute capability "
                            + info.computeCapability() + ") with CUDA "
                            + installation.nvrtc().version()
                            + ". Use a card of 7.0 or newer with libraries that support it, or leave it out of WARPLINE_DEVICES.");
        }
        this.sharedBytes = attribute(device, CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
        this.context = new GpuContext(device, pinned);
        this.memory = new DeviceMemory(context.deviceMemory(), ceiling.bytesOf(totalBytes[0]));
        // The cards for computing, which alone have fast double precision, open each generation up to 10.0.
        this.costModel = CostModel.ofGpu(info.multiprocessors(), minor == 0 && major <= 10);
        this.kernels = new Kernels(context, installation.nvrtc(), architecture, sharedBytes, kernelCache);
        this.fftPlans = new FftPlans(context, installation.cufft());
        this.nvml = new Nvml(info.uuid());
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
        return new CudaProgram(plan, kernels, fftPlans, costModel);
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
        return new CudaLane(kind, installation, memory, context, fftPlans, kernels.get(PieceCopier.KERNEL, ""));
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

    private static int attribute(CUdevice device, int attribute) {
        int[] value = new int[1];
        Driver.check(JCudaDriver.cuDeviceGetAttribute(value, attribute, device));
        return value[0];
    }

    private static String nameOf(CUdevice device) {
        byte[] name = new byte[MAX_NAME_BYTES];
        Driver.check(JCudaDriver.cuDeviceGetName(name, name.length, device));
        return MemorySegment.ofArray(name).getString(0);
    }

    /** As nvidia-smi prints it. */
    private static String uuidOf(CUdevice device) {
        CUuuid uuid = new CUuuid();
        Driver.check(JCudaDriver.cuDeviceGetUuid(uuid, device));
        ByteBuffer bytes = ByteBuffer.wrap(uuid.bytes);
        return "GPU-" + new UUID(bytes.getLong(), bytes.getLong());
    }
}
