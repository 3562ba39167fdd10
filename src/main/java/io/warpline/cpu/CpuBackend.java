package io.warpline.cpu;

import io.warpline.compiler.Capabilities;
import io.warpline.compiler.Joining;
import io.warpline.cpu.linalg.DirectSolves;
import io.warpline.cpu.linalg.OpenBlas;
import io.warpline.cpu.runtime.Cores;
import io.warpline.device.Backend;
import io.warpline.device.Device;
import io.warpline.device.DeviceInfo;
import io.warpline.device.DeviceMemory;
import io.warpline.device.MemorySource;
import io.warpline.device.StartupException;
import io.warpline.work.CostModel;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The CPU, as one device or several. */
public final class CpuBackend implements Backend {
    /** The same on every machine, so that the number of cores changes no plan. */
    private static final CostModel FUSION_COSTS = CostModel.ofCpu(1);

    private final MemorySource memory = new HugePageMemory();
    private final Cores cores;
    private final List<Device> devices;

    /**
     * Makes {@code count} devices that share {@code limitBytes} of working memory.
     *
     * @throws StartupException if OpenBLAS cannot be loaded
     */
    public CpuBackend(int count, long machineBytes, long limitBytes) {
        this(count, machineBytes, limitBytes, Runtime.getRuntime().availableProcessors());
    }

    CpuBackend(int count, long machineBytes, long limitBytes, int coreCount) {
        OpenBlas blas = OpenBlas.load();
        Map<String, String> versions =
                Map.of("openblas", blas.version(), "java", Runtime.version().toString());
        this.cores = new Cores(coreCount);
        this.devices = IntStream.range(0, count)
                .mapToObj(index -> DeviceInfo.idOf("cpu", index))
                .map(id -> new DeviceInfo(
                        id, "cpu", "CPU (OpenBLAS, JTransforms)", id, null, coreCount, machineBytes, versions))
                .<Device>map(info -> new CpuDevice(info, new DeviceMemory(memory, limitBytes / count), blas, cores))
                .toList();
    }

    @Override
    public List<Device> devices() {
        return devices;
    }

    @Override
    public MemorySource hostMemory() {
        return memory;
    }

    @Override
    public Capabilities capabilities() {
        return new Capabilities(
                CpuRewrites.of((task, _, rows, columns) -> DirectSolves.takes(task, rows, columns)),
                FUSION_COSTS,
                (_, view) -> view.hasDenseMatrices(),
                false,
                Joining.NONE);
    }

    @Override
    public void close() {
        cores.close();
        devices.forEach(device -> device.memory().close());
    }
}
