package io.warpline.engine.schedule;

import io.warpline.device.Block;
import io.warpline.device.Lane;
import io.warpline.engine.Engine;
import io.warpline.engine.FakeDevice;
import io.warpline.work.StepWork;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A device whose launches take simulated time and real bookkeeping. Launches of one kind run one after another, as they do when
 * each fills the card.
 */
final class SimulatedDevice extends FakeDevice {
    /** A launch takes {@code launchNanos}, and {@code nanosPerCost} for each unit of its cost and each byte of a stored tensor that it moves. */
    record Card(long memoryBytes, double nanosPerCost, long launchNanos) {}

    private final Card card;
    private final Map<Lane.Kind, Long> busyUntilNanos = new EnumMap<>(Lane.Kind.class);
    private final Map<Lane.Kind, Integer> freeLanes = new EnumMap<>(Lane.Kind.class);
    private final List<Block> arenas = new ArrayList<>();
    private long movedBytes;

    SimulatedDevice(String id, Card card, Engine.Lanes lanes) {
        super(id, card.memoryBytes());
        this.card = card;
        freeLanes.put(Lane.Kind.SMALL, lanes.small());
        freeLanes.put(Lane.Kind.LARGE, lanes.large());
        IntStream.range(0, lanes.small() + lanes.large())
                .forEach(_ -> arenas.add(memory().keep(memory().arenaBytes())));
    }

    @Override
    public void write(MemorySegment from, long address) {
        super.write(from, address);
        movedBytes += from.byteSize();
    }

    @Override
    public void read(long address, MemorySegment target) {
        super.read(address, target);
        movedBytes += target.byteSize();
    }

    boolean hasFreeLane(Lane.Kind kind) {
        return freeLanes.get(kind) > 0;
    }

    /** Takes a lane, and returns when the launch will end. */
    long occupy(Launch launch) {
        freeLanes.merge(launch.kind(), -1, Integer::sum);
        long cost = movedBytes
                + launch.tasks().stream().mapToLong(SimulatedDevice::costOfTurn).sum();
        movedBytes = 0;
        long start = Math.max(launch.startedNanos(), busyUntilNanos.getOrDefault(launch.kind(), 0L));
        busyUntilNanos.put(launch.kind(), start + card.launchNanos() + (long) ((double) cost * card.nanosPerCost()));
        return busyUntilNanos.get(launch.kind());
    }

    /** Of the piece as it was estimated, so that it is as long here as the scheduler expects on a fast card. */
    static long nanosOfPiece(Task task) {
        List<StepWork> work = task.executable.programs().getFirst().work();
        return (long) task.longRun.pieces.next().slices().stream()
                .mapToDouble(slice -> work.get(slice.step()).sliceNanos())
                .sum();
    }

    private static long costOfTurn(Task task) {
        return task.longRun == null
                ? task.executable.cost()
                : (long) ((double) task.executable.cost() * (double) nanosOfPiece(task) / task.executable.nanos());
    }

    void vacate(Launch launch) {
        freeLanes.merge(launch.kind(), 1, Integer::sum);
    }

    /** A lane for one launch, which holds the launch's memory until it is closed. */
    @Override
    public Lane openLane(Lane.Kind kind) {
        List<Block> frames = new ArrayList<>();
        return new Lane() {
            @Override
            public Timings run(List<Batch> batches) {
                long footprintBytes =
                        batches.stream().mapToLong(Batch::footprintBytes).sum();
                if (footprintBytes > memory().arenaBytes()) {
                    if (batches.size() > 1) {
                        throw new AssertionError("Mixed batches outgrow the arena");
                    }
                    frames.add(memory().take(footprintBytes));
                }
                return new Timings(0, 0, 0);
            }

            @Override
            public void close() {
                frames.forEach(Block::close);
            }
        };
    }

    void close() {
        arenas.forEach(Block::close);
        memory().close();
    }
}
