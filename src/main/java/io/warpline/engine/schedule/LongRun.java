package io.warpline.engine.schedule;

import static java.util.Objects.requireNonNull;

import io.warpline.device.Block;
import io.warpline.device.Device;
import io.warpline.device.Lane;
import io.warpline.device.Program;
import io.warpline.engine.memory.DeviceCopy;
import io.warpline.work.Piece;
import io.warpline.work.Pieces;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A long task's attempt on one device: how far it has come, and what it keeps there between its pieces. It belongs to the lane that
 * runs a piece, and otherwise to the {@link Dispatcher}.
 */
final class LongRun {
    /** A piece longer than this is a library's call that cannot be cut. */
    private static final Duration MAX_QUICK_PIECE = Duration.ofMillis(250);

    final Pieces pieces;

    /** Those of the task's tensors, once it has started. */
    List<DeviceCopy> copies = List.of();

    private final Device device;
    private final Program program;

    private @Nullable Block block;
    private Program.@Nullable Run run;

    LongRun(Device device, Program program) {
        this.device = device;
        this.program = program;
        this.pieces = new Pieces(program.work(), program.plan().loops());
    }

    /** Whether a piece has ended, so that it holds memory. */
    boolean isResuming() {
        return !pieces.next().isFirst();
    }

    boolean holdsLaneForLong() {
        return pieces.next().nanos() > (double) MAX_QUICK_PIECE.toNanos();
    }

    /** Runs the next piece. Only the first asks for the addresses and the buffers. */
    Lane.Timings advance(Lane lane, Supplier<long[]> external, Supplier<Lane.Buffers> buffers) {
        Piece piece = pieces.next();
        if (piece.isFirst()) {
            block = device.memory().take(program.footprintBytes(1));
            run = program.begin(block, external.get(), buffers.get());
        }
        return requireNonNull(run).advance(lane, piece);
    }

    /** Moves past the piece that has ended, which was not the last. */
    void pass(long tookNanos) {
        pieces.advance(tookNanos, run != null && run.goesOn());
    }

    /** No piece may be running. It never blocks. */
    void free() {
        if (block != null) {
            block.close();
        }
    }
}
