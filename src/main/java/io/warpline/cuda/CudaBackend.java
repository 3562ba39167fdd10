package io.warpline.cuda;

import io.warpline.compiler.Capabilities;
import io.warpline.cuda.compile.BrokenCompilerException;
import io.warpline.cuda.driver.Card;
import io.warpline.cuda.driver.Hardware;
import io.warpline.cuda.driver.NativeLibraries;
import io.warpline.cuda.driver.PinnedRanges;
import io.warpline.cuda.fusion.Fusions;
import io.warpline.cuda.library.Installation;
import io.warpline.cuda.linalg.DirectSteps;
import io.warpline.cuda.products.GemmStep;
import io.warpline.cuda.rewrites.CudaRewrites;
import io.warpline.device.Backend;
import io.warpline.device.Device;
import io.warpline.device.DeviceInfo;
import io.warpline.device.MemoryCeiling;
import io.warpline.device.MemorySource;
import io.warpline.device.StartupException;
import io.warpline.work.CostModel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jboss.logging.Logger;

/** The GPUs that this process uses. */
public final class CudaBackend implements Backend {
    private static final Logger LOG = Logger.getLogger(CudaBackend.class);

    private final List<CudaDevice> devices;
    private final PinnedRanges pinned;

    private CudaBackend(List<CudaDevice> devices, PinnedRanges pinned) {
        this.devices = devices;
        this.pinned = pinned;
    }

    static Capabilities capabilitiesOf(Hardware hardware) {
        return new Capabilities(
                CudaRewrites.of(DirectSteps.offer(hardware.blockSharedBytes()), hardware),
                CostModel.ofGpu(hardware.multiprocessors(), hardware.hasFastDoubles()),
                GemmStep::takesInPlace,
                true,
                new Fusions(hardware));
    }

    /**
     * Opens GPUs by number. One that is listed twice becomes two devices, which share its ceiling. If {@code ordinals} is empty, it
     * opens every GPU that can be used, and warns of the others.
     *
     * @throws StartupException if a listed one or all of them cannot be used, with the reason
     */
    public static CudaBackend open(List<Integer> ordinals, MemoryCeiling ceiling, Path kernelCache) {
        int driverVersion = NativeLibraries.loadDriver();
        int count = Card.count();
        for (int ordinal : ordinals) {
            if (ordinal >= count) {
                throw new StartupException("WARPLINE_DEVICES names GPU " + ordinal
                        + ", but the GPUs here are numbered from 0 to " + (count - 1) + ".");
            }
        }
        List<Integer> wanted =
                ordinals.isEmpty() ? IntStream.range(0, count).boxed().toList() : ordinals;
        Map<Integer, String> unusable = new TreeMap<>();
        Map<Integer, Card> cards = new HashMap<>();
        wanted.forEach(ordinal -> attempt(ordinal, unusable, () -> cards.put(ordinal, Card.read(ordinal))));
        Installation installation = Installation.load(driverVersion, cards.values());

        List<CudaDevice> devices = new ArrayList<>();
        PinnedRanges pinned = new PinnedRanges();
        try {
            for (int place = 0; place < wanted.size(); place++) {
                int ordinal = wanted.get(place);
                String id = DeviceInfo.idOf("gpu:" + ordinal, Collections.frequency(wanted.subList(0, place), ordinal));
                MemoryCeiling share = total -> ceiling.bytesOf(total) / Collections.frequency(wanted, ordinal);
                Card card = cards.get(ordinal);
                if (card != null) {
                    attempt(
                            ordinal,
                            unusable,
                            () -> devices.add(new CudaDevice(id, card, installation, pinned, share, kernelCache)));
                }
            }
            if (devices.isEmpty() || devices.size() < ordinals.size()) {
                throw new StartupException(String.join(" ", unusable.values()));
            }
        } catch (StartupException e) {
            devices.forEach(CudaDevice::close);
            throw e;
        }
        unusable.values().forEach(reason -> LOG.warnf("Jobs will run on the other GPUs. %s", reason));
        return new CudaBackend(List.copyOf(devices), pinned);
    }

    /** Notes why the GPU is unusable if the step fails. */
    private static void attempt(int ordinal, Map<Integer, String> unusable, Runnable step) {
        try {
            step.run();
        } catch (BrokenCompilerException e) {
            throw e;
        } catch (StartupException e) {
            unusable.put(ordinal, e.reason());
        } catch (RuntimeException e) {
            unusable.put(
                    ordinal,
                    "gpu:" + ordinal
                            + " cannot be opened. Check with nvidia-smi that it works, and that no other process has filled or claimed it. The cause: "
                            + e.getMessage());
        }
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

    /** Every card runs the same plans, so they are made for the one that has the least room for a block. */
    @Override
    public Capabilities capabilities() {
        return capabilitiesOf(devices.stream()
                .map(device -> device.hardware)
                .min(Comparator.comparingInt(Hardware::blockSharedBytes))
                .orElseThrow());
    }

    @Override
    public void close() {
        devices.forEach(CudaDevice::close);
    }
}
