package io.warpline.cuda.rewrites;

import io.warpline.cuda.driver.Hardware;
import io.warpline.expand.Transforms;
import io.warpline.graph.ArrayOp;
import io.warpline.graph.IndexMap;
import io.warpline.graph.Node;
import io.warpline.graph.Rewrite;
import io.warpline.graph.SignalOp;
import io.warpline.graph.SignalOp.Sides;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;

/** Gives fused kernels the transforms whose length has only the factors 2, 3, 5 and 7, and whose rows fit a multiprocessor. */
final class OwnTransforms {
    private OwnTransforms() {}

    static Rewrite<SignalOp.Dft> rewrite(Hardware hardware) {
        return new Rewrite<>(SignalOp.Dft.class, (node, dft) -> takes(node, dft, hardware), OwnTransforms::replace);
    }

    /** A row must leave half of the registers free, and a quarter of the shared memory, which is enough to pad most. */
    static boolean takes(Node node, SignalOp.Dft dft, Hardware hardware) {

        long mostBytes =
                Math.min((long) hardware.registers() * Integer.BYTES / 2, hardware.blockSharedBytes() * 3L / 4);
        return !node.isEmpty()
                && dft.length() > 1
                && pointsOf(dft)
                        <= mostBytes / node.dtype().promote(DType.COMPLEX64).sizeBytes()
                && Primitive.Fft.hasOnlySmallFactors(dft.length());
    }

    /** Of the complex transform that does the work. */
    static long pointsOf(SignalOp.Dft dft) {
        return isPaired(dft) ? dft.length() / 2 : dft.length();
    }

    static boolean isPaired(SignalOp.Dft dft) {
        return dft.sides() != Sides.COMPLEX && dft.length() % 2 == 0;
    }

    private static Node replace(Node node, SignalOp.Dft dft) {
        Node rows = node.input(0);
        int axis = axisOf(rows);
        return dft.sides() == Sides.COMPLEX || isPaired(dft)
                ? along(rows, new SignalOp.Transform(dft.sides(), dft.length(), dft.inverse(), dft.scale(), axis))
                : Transforms.asComplex(
                        rows,
                        dft,
                        whole -> along(
                                whole, new SignalOp.Transform(Sides.COMPLEX, dft.length(), dft.inverse(), 1, axis)));
    }

    private static Node along(Node rows, SignalOp.Transform transform) {
        return rows.moveAxis(-1, transform.axis()).then(transform).moveAxis(transform.axis(), -1);
    }

    /** Where the rows' axis was before it was moved to the end. A result that has it there too is written as its input is read. */
    private static int axisOf(Node rows) {
        int last = rows.rank() - 1;
        if (rows.op() instanceof ArrayOp.Reindex(IndexMap map) && rows.input(0).rank() == rows.rank()) {
            for (int axis = 0; axis < last; axis++) {
                if (map.stepAlong(last, axis) != 0) {
                    return axis;
                }
            }
        }
        return last;
    }
}
