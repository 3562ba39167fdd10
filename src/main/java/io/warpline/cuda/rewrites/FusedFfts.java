package io.warpline.cuda.rewrites;

import io.warpline.graph.ArrayOp;
import io.warpline.graph.IndexMap;
import io.warpline.graph.Node;
import io.warpline.graph.Rewrite;
import io.warpline.graph.SignalOp;
import io.warpline.tensor.DType;

/** Gives our own kernel the complex transforms that it takes, with the formula of their input and their scale. */
public final class FusedFfts {
    static final Rewrite<SignalOp.Dft> REWRITE = new Rewrite<>(
            SignalOp.Dft.class,
            (node, dft) -> dft.sides() == SignalOp.Sides.COMPLEX
                    && takes(dft.length(), node.dtype())
                    && liesInRows(node.input(0)),
            (node, dft) -> node.input(0).then(new SignalOp.FusedFft(dft.inverse(), dft.scale())));

    /** With fewer points, a row's threads would not read whole sectors. */
    private static final long MIN_LENGTH = 128;

    /** A row must fit in shared memory. */
    private static final long MAX_ROW_BYTES = 32 << 10;

    private FusedFfts() {}

    public static boolean takes(long length, DType dtype) {
        return Long.bitCount(length) == 1 && length >= MIN_LENGTH && length <= MAX_ROW_BYTES / dtype.sizeBytes();
    }

    /** Down columns, a row's threads would each read a sector of their own. */
    private static boolean liesInRows(Node rows) {
        return !(rows.op() instanceof ArrayOp.Reindex(IndexMap map)) || map.keepsRows();
    }
}
