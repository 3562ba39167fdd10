package io.warpline.cpu.select;

import io.warpline.cpu.runtime.Cores;
import io.warpline.cpu.runtime.Loop;
import io.warpline.device.Frame;
import io.warpline.plan.Primitive;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** {@link Primitive.Scatter}. It copies the base, and then one thread writes each line's updates in their order. */
public final class Scatters {
    private static final double NANOS_PER_BYTE = 0.2;
    private static final double NANOS_PER_UPDATE = 4;

    private final Primitive.Scatter scatter;
    private final long rowBytes;
    private final Words indices;
    private final Words base;
    private final Words updates;
    private final Words target;

    private Scatters(Primitive.Scatter scatter, Frame frame) {
        this.scatter = scatter;
        this.rowBytes = scatter.rowBytes();
        this.indices = Words.of(frame, scatter.indices());
        this.base = Words.of(frame, scatter.base());
        this.updates = Words.of(frame, scatter.updates());
        this.target = Words.of(frame, scatter.target());
    }

    public static Loop over(Primitive.Scatter scatter, Frame frame, Cores cores) {
        Scatters work = new Scatters(scatter, frame);
        long lines = scatter.lines() * frame.jobs();
        double rowNanos = NANOS_PER_BYTE * (double) scatter.rowBytes();
        return Loop.inTurn(List.of(
                cores.loop(lines * scatter.length(), rowNanos, () -> work::copy),
                cores.loopOverLines(lines, scatter.count(), NANOS_PER_UPDATE + rowNanos, () -> work::update)));
    }

    private void copy(long from, long to) {
        long each = scatter.base().sizeBytes();
        for (long done = from * rowBytes; done < to * rowBytes; ) {
            long size = Math.min(to * rowBytes - done, each - done % each);
            MemorySegment.copy(
                    base.memory(), scatter.base().isShared() ? done % each : done, target.memory(), done, size);
            done += size;
        }
    }

    private void update(long from, long to) {
        long count = scatter.count();
        for (long first = from; first < to; ) {
            long line = first / count;
            long job = line / scatter.lines();
            long ofJob = first - job * scatter.lines() * count;
            long size = Math.min(to, (line + 1) * count) - first;
            updateLine(
                    line * scatter.length(),
                    job * scatter.indices().jobStride()
                            + ofJob % scatter.indices().elementCount(),
                    scatter.updates().isShared() ? ofJob : first,
                    size);
            first += size;
        }
    }

    private void updateLine(long firstRow, long firstIndex, long firstUpdate, long size) {
        for (long update = 0; update < size; update++) {
            long index = indices.get(firstIndex + update);
            if (index < 0 || index >= scatter.length()) {
                continue;
            }
            if (rowBytes == target.sizeBytes()) {
                target.set(firstRow + index, updates.get(firstUpdate + update));
            } else {
                MemorySegment.copy(
                        updates.memory(),
                        (firstUpdate + update) * rowBytes,
                        target.memory(),
                        (firstRow + index) * rowBytes,
                        rowBytes);
            }
        }
    }
}
