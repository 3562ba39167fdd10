package io.warpline.cpu.select;

import io.warpline.cpu.runtime.Cores;
import io.warpline.cpu.runtime.Loop;
import io.warpline.cpu.runtime.Segments;
import io.warpline.device.Frame;
import io.warpline.plan.Buffer;
import io.warpline.plan.Primitive;
import io.warpline.plan.SortKeys;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/**
 * {@link Primitive.Sort}. Its items are the {@linkplain Chunk chunks} of lines.
 *
 * <p>The first pass sorts each chunk, which is all that a short line needs. Each further pass makes one sorted run of many. For each
 * chunk of that, it finds the stretch of every run that belongs there, and sorts these together. Passes go to and fro between the
 * workspace and the target, and end in the target. That is where the positions go, or else the elements.
 */
public final class Sorts {
    /** With more, finding the stretches would take longer than sorting them. */
    private static final int MAX_RUNS = 64;

    private static final double NANOS_PER_ELEMENT = 15;

    private final Primitive.Sort sort;
    private final Buffer target;
    private final SortKeys order;
    private final int chunkSize;
    private final long chunks;

    /** For each pass, the length of the sorted runs that it reads. */
    private final List<Long> runLengths = new ArrayList<>(List.of(1L));

    /** What a pass reads or writes. {@code results} are the same elements, or their positions. */
    private record Side(Words elements, Words results) {}

    public Sorts(Primitive.Sort sort) {
        this.sort = sort;
        this.target = sort.givesPositions() ? sort.positions() : sort.elements();
        this.order = sort.keys();
        this.chunkSize = (int) Math.min(Chunk.MAX_SIZE, sort.length());
        this.chunks = Math.ceilDiv(sort.length(), chunkSize);
        for (long length = chunkSize; length < sort.length(); length *= MAX_RUNS) {
            runLengths.add(length);
        }
    }

    public long items() {
        return runLengths.size() * sort.lines() * chunks;
    }

    /** A spare for the target and, if that holds positions, up to two places for the elements. */
    public long workspaceBytes(int jobs) {
        int places = sort.givesPositions() ? Math.min(2, runLengths.size() - 1) : 0;
        return chunks == 1
                ? 0
                : jobs * (target.sizeBytes() + places * sort.source().sizeBytes());
    }

    public Loop over(Frame frame, Cores cores) {
        Words source = Words.of(frame, sort.source());
        List<Loop> loops = new ArrayList<>();
        for (int pass = 0; pass < runLengths.size(); pass++) {
            Side read = pass == 0 ? new Side(source, source) : writtenBy(pass - 1, frame);
            Side written = writtenBy(pass, frame);
            long runLength = runLengths.get(pass);
            loops.add(cores.loop(sort.lines() * frame.jobs() * chunks, NANOS_PER_ELEMENT * chunkSize, () -> {
                Chunk chunk = new Chunk(order, chunkSize, sort.givesPositions());
                return Loop.Body.ofEach(number -> sortChunk(chunk, number, runLength, read, written));
            }));
        }
        return Loop.inTurn(loops);
    }

    private Side writtenBy(int pass, Frame frame) {
        int later = runLengths.size() - 1 - pass;
        MemorySegment workspace = Segments.workspace(frame, workspaceBytes(frame.jobs()));
        Words results = later % 2 == 0
                ? Words.of(frame, target)
                : new Words(workspace, target.dtype().sizeBytes());
        if (!sort.givesPositions()) {
            return new Side(results, results);
        }
        if (later == 0 && sort.givesElements()) {
            return new Side(Words.of(frame, sort.elements()), results);
        }
        long offset = frame.sizeBytes(target) + pass % 2 * frame.sizeBytes(sort.source());
        return new Side(
                new Words(later == 0 ? MemorySegment.NULL : workspace.asSlice(offset), order.sizeBytes()), results);
    }

    private void sortChunk(Chunk chunk, long number, long runLength, Side read, Side written) {
        long line = chunks == 1 ? number : number / chunks;
        long lineStart = line * sort.length();
        long position = (number - line * chunks) * chunkSize;
        int size = (int) Math.min(chunkSize, sort.length() - position);
        if (runLength == 1) {
            chunk.add(read.elements(), lineStart + position, size, position);
        } else {
            long rank = position % (runLength * MAX_RUNS);
            long length = Math.min(runLength * MAX_RUNS, sort.length() - (position - rank));
            SortedRuns runs = new SortedRuns(read.elements(), order, lineStart + position - rank, length, runLength);
            long[] starts = runs.cutAt(rank);
            long[] ends = runs.cutAt(rank + size);
            for (int run = 0; run < starts.length; run++) {
                chunk.addRun(read.elements(), read.results(), starts[run], (int) (ends[run] - starts[run]));
            }
        }
        chunk.drain(written.results(), lineStart + position, written.elements());
    }
}
