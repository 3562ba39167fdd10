package io.warpline.cuda;

import io.warpline.device.Backend;
import io.warpline.device.Device;
import io.warpline.device.DeviceInfo;
import io.warpline.device.MemoryCeiling;
import io.warpline.device.MemorySource;
import io.warpline.device.StartupException;
import io.warpline.ops.Capabilities;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import jcuda.driver.JCudaDriver;

/** The GPUs that this process uses. */
public final class CudaBackend implements Backend {
    private final List<CudaDevice> devices;
    private final PinnedRanges pinned;

    private CudaBackend(List<CudaDevice> devices, PinnedRanges pinned) {
        this.devices = devices;
        this.pinned = pinned;
    }

    /** Of cards whose blocks may have so much shared memory. */
    static Capabilities capabilitiesWith(int sharedBytes) {
        return new Capabilities(
                DirectSteps.offer(sharedBytes),
                Set.of(
                        Capabilities.Trait.MULTIPLIES_FLOAT16,
                        Capabilities.Trait.BLOCK_DCT,
                        Capabilities.Trait.FUSED_FFT,
                        Capabilities.Trait.FRAGILE_EIGH,
                        Capabilities.Trait.COSTLY_FFT_PLANS));
    }

    /**
     * Opens GPUs by number, or all of them if {@code ordinals} is empty. One that is listed twice becomes two devices,
     * which share its ceiling.
     *
     * @throws StartupException if they cannot be used, with the reason
     */
    public static CudaBackend open(List<Integer> ordinals, MemoryCeiling ceiling, Path kernelCache) {
        Installation installation = Installation.load();
        int[] count = new int[1];
        Driver.check(JCudaDriver.cuDeviceGetCount(count));
        List<Integer> chosen =
                ordinals.isEmpty() ? IntStream.range(0, count[0]).boxed().toList() : ordinals;
        List<CudaDevice> devices = new ArrayList<>();
        PinnedRanges pinned = new PinnedRanges();
        try {
            for (int ordinal : chosen) {
                if (ordinal >= count[0]) {
                    throw new StartupException("WARPLINE_DEVICES names GPU " + ordinal
                            + ", but the GPUs here are numbered from 0 to " + (count[0] - 1) + ".");
                }
                String id = DeviceInfo.idOf(
                        "gpu:" + ordinal, Collections.frequency(chosen.subList(0, devices.size()), ordinal));
                int sharers = Collections.frequency(chosen, ordinal);
                devices.add(new CudaDevice(
                        id, ordinal, installation, pinned, total -> ceiling.bytesOf(total) / sharers, kernelCache));
            }
        } catch (RuntimeException e) {
            devices.forEach(CudaDevice::close);
            throw e instanceof StartupException
                    ? e
                    : new StartupException(
                            "A GPU cannot be opened. Check with nvidia-smi that no other process has filled or claimed it. The cause: "
                                    + e.getMessage());
        }
        return new CudaBackend(List.copyOf(devices), pinned);
    }

    @Override
    public List<Device> devices() {
        return List.copyOf(devices);
    }

    @Override
    public MemorySource hostMemory() {
        return devices.getFirst().context().pinnedMemory();
    }

    @Override
    public long pinnedBytes() {
        return pinned.totalBytes();
    }

    @Override
    public Capabilities capabilities() {
        return capabilitiesWith(
                devices.stream().mapToInt(device -> device.sharedBytes).min().orElseThrow());
    }

    @Override
    public void close() {
        devices.forEach(CudaDevice::close);
    }
}
