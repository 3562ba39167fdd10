package io.warpline.cuda.codegen.team;

import io.warpline.cuda.codegen.code.Code;
import io.warpline.cuda.codegen.code.Cost;
import io.warpline.cuda.codegen.code.DoesNotFit;
import io.warpline.cuda.codegen.code.Index;
import io.warpline.cuda.codegen.code.Indices;
import io.warpline.cuda.codegen.code.Value;
import io.warpline.cuda.compile.KernelName;
import io.warpline.tensor.DType;
import java.util.Arrays;

/** Claims arrays in shared memory, and pads them so that a warp's accesses fall into different banks. */
public final class SharedMemory {
    /** No card has more for a block. It keeps the arithmetic on sizes within an int. */
    private static final long MAX_BYTES = 1 << 20;

    /** How much of it a kernel takes. That decides only where values lie, so it changes no bit. */
    public enum Use {
        AMPLE,
        /** With no padding, and no staged inputs or outputs. */
        LEAST
    }

    /**
     * The shape of one item's array.
     *
     * @param piece the elements of its widest access, which divides {@code pad} and, if there is padding, {@code row}
     * @param pad the gap after each row
     */
    public record Form(DType dtype, long count, int piece, long row, int pad) {}

    private final Mapping mapping;
    private final Use use;
    private final Code code;
    private final Indices indices;
    private final Team team;

    SharedMemory(Mapping mapping, Use use, Code code, Indices indices, Team team) {
        this.mapping = mapping;
        this.use = use;
        this.code = code;
        this.indices = indices;
        this.team = team;
    }

    boolean isAmple() {
        return use == Use.AMPLE;
    }

    /** For a tensor in row-major order. */
    Form formOf(DType dtype, long[] lengths) {
        long row = Arrays.stream(lengths).filter(length -> length > 1).reduce(1, (_, later) -> later);
        return formOf(dtype, Team.Share.whole(lengths).elements(), Memory.alignmentOf(row, dtype), row);
    }

    /** For one whose rows different threads may go through at once. An odd number of pieces from each to the next spreads them. */
    Form formOf(DType dtype, long count, int piece, long row) {
        if (mapping.isAcross()) {
            boolean collides = lanesAtOnce(dtype) > 1 && row % 2 == 0 && row < count;
            return new Form(dtype, count, 1, row, collides && isAmple() ? 1 : 0);
        }
        long line = Access.LINE_BYTES / dtype.sizeBytes();
        boolean collides = team.size() > 1 && row % (2L * piece) == 0 && Math.max(row, line) < count;
        return new Form(dtype, count, piece, line % row == 0 ? line : row, collides && isAmple() ? piece : 0);
    }

    /** For one to which adjacent threads write runs of {@code run} elements, which start {@code row} apart. */
    public Form formOfRuns(DType dtype, long count, long run, long row) {
        return run == 1
                ? formOf(dtype, count, Memory.alignmentOf(row, dtype), row)
                : new Form(dtype, count, 1, row, isAmple() ? Math.floorMod(run - row, lanesAtOnce(dtype)) : 0);
    }

    /** In the current scope. It waits until everyone has finished with whatever may have lain there. */
    public Memory claim(Form form) {
        int pitch = pitchOf(form);
        int spacing = mapping.isAcross() ? mapping.items() : 1;
        return new Memory(
                code,
                claim(KernelName.spell(form.dtype()), form.dtype().sizeBytes(), pitch),
                new Memory.Layout(
                        form.dtype(),
                        form.piece(),
                        lane -> (long) team.placeOf(lane) * (mapping.isAcross() ? 1 : pitch),
                        offset -> placeOf(indices.rejoined(offset), form).times(spacing)),
                Memory.Kind.SHARED);
    }

    /** The same for a device function's own use. */
    public Value claim(String type, int sizeBytes, int count) {
        Value array = code.name(1, count * sizeBytes * mapping.sharers());
        code.update(
                code.current(),
                array,
                barrier(),
                "auto* $ = Team::claim<$, SHARED_BYTES, $_start, $>()",
                array,
                type,
                array,
                count);
        return array;
    }

    /** Lets everyone read what has been written to it. */
    void publish(Memory memory) {
        memory.flush();
        code.update(code.item(), memory.pointer, barrier(), "Team::sync()");
    }

    /** What {@code item_team.cuh} must know to copy it. */
    String spell(Form form) {
        return KernelName.instance("Staging", form.count(), form.piece(), form.row(), form.pad(), pitchOf(form));
    }

    /** Of a copy between it and global memory. */
    Cost copying(Form form) {
        double pieces = Math.ceilDiv(Math.ceilDiv(form.count(), form.piece()), team.size());
        double bytes = (double) form.piece() * form.dtype().sizeBytes();
        boolean isHelped = bytes * team.size() < Access.LINE_BYTES / 2.0;
        return new Cost(isHelped ? 12 : 4, 0, 0, Math.max(1, bytes / 2) + (isHelped ? 2 : 0), 0).times(pieces);
    }

    public Cost barrier() {
        code.countBarrier();
        return Cost.of(mapping.isInWarp() ? 1 : 12);
    }

    /** How many members of a team one cycle of shared memory serves. */
    private int lanesAtOnce(DType dtype) {
        return Math.max(1, Access.LINE_BYTES / dtype.sizeBytes() / (mapping.isAcross() ? mapping.items() : 1));
    }

    private Index placeOf(Index offset, Form form) {
        return form.pad() == 0
                ? offset
                : offset.plus(indices.divide(offset, form.row()).quotient().times(form.pad()));
    }

    /** From one item's elements to the next's. The teams of a warp start in different banks. */
    private int pitchOf(Form form) {
        long padded = form.count() + (form.count() - 1) / form.row() * form.pad();
        if (padded * form.dtype().sizeBytes() > MAX_BYTES) {
            throw new DoesNotFit();
        }
        boolean isStaggered = mapping.isInWarp() && team.size() < lanesAtOnce(form.dtype());
        int unit = Math.max(form.piece(), isStaggered ? team.size() : 1);
        return (int) (Math.ceilDiv(padded, unit) | (mapping.isInWarp() && mapping.sharers() > 1 ? 1 : 0)) * unit;
    }
}
