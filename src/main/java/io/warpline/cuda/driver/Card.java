package io.warpline.cuda.driver;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.warpline.device.NativeFunction;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.UUID;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdevice_attribute;
import jcuda.driver.JCudaDriver;

/**
 * What the driver says of a GPU, or of a MIG instance of one, before it is opened.
 *
 * @param architecture 90 for compute capability 9.0
 * @param uuid as nvidia-smi prints it: {@code GPU-...}, or {@code MIG-...} for an instance
 * @param boardUuid that of the whole GPU
 */
public record Card(
        CUdevice device,
        String name,
        int architecture,
        Hardware hardware,
        long memoryBytes,
        String uuid,
        String boardUuid) {
    private static final int MAX_NAME_BYTES = 256;
    private static final int UUID_BYTES = 16;

    public static int count() {
        int[] count = new int[1];
        Driver.check(JCudaDriver.cuDeviceGetCount(count));
        return count[0];
    }

    public static Card read(int ordinal) {
        CUdevice device = new CUdevice();
        Driver.check(JCudaDriver.cuDeviceGet(device, ordinal));
        byte[] name = new byte[MAX_NAME_BYTES];
        Driver.check(JCudaDriver.cuDeviceGetName(name, name.length, device));
        long[] memoryBytes = new long[1];
        Driver.check(JCudaDriver.cuDeviceTotalMem(memoryBytes, device));
        // JCuda binds only the first of these, which gives every instance of a GPU the same answer.
        UUID board = uuidOf(device, "cuDeviceGetUuid");
        UUID own = uuidOf(device, "cuDeviceGetUuid_v2");
        return new Card(
                device,
                MemorySegment.ofArray(name).getString(0),
                10 * attribute(device, CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
                        + attribute(device, CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
                hardwareOf(device),
                memoryBytes[0],
                (own.equals(board) ? "GPU-" : "MIG-") + own,
                "GPU-" + board);
    }

    public String computeCapability() {
        return architecture / 10 + "." + architecture % 10;
    }

    /** Clocks come in kHz, and memory moves its bus's width twice in each of its cycles. */
    private static Hardware hardwareOf(CUdevice device) {
        double busBytes =
                attribute(device, CUdevice_attribute.CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / (double) Byte.SIZE;
        return new Hardware(
                attribute(device, CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                attribute(device, CUdevice_attribute.CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1e6,
                attribute(device, CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / 1e6 * 2 * busBytes,
                attribute(device, CUdevice_attribute.CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
                attribute(device, CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
                attribute(device, CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
                attribute(device, CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
                attribute(device, CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
                attribute(device, CUdevice_attribute.CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO));
    }

    private static int attribute(CUdevice device, int attribute) {
        int[] value = new int[1];
        Driver.check(JCudaDriver.cuDeviceGetAttribute(value, attribute, device));
        return value[0];
    }

    private static UUID uuidOf(CUdevice device, String function) {
        var getUuid =
                new NativeFunction(NativeLibraries.open(NativeLibraries.DRIVER).orElseThrow(), function, "i:pi");
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment uuid = arena.allocate(UUID_BYTES);
            Driver.check((int) getUuid.call(uuid, (int) Driver.addressOf(device)));
            ByteBuffer bytes = ByteBuffer.wrap(uuid.toArray(JAVA_BYTE));
            return new UUID(bytes.getLong(), bytes.getLong());
        }
    }
}
