package io.warpline.compiler.passes;

import io.warpline.graph.ArrayOp;
import io.warpline.graph.Decomposition;
import io.warpline.graph.Fusion;
import io.warpline.graph.LibraryOp;
import io.warpline.graph.LoopOp;
import io.warpline.graph.Matmul;
import io.warpline.graph.Node;
import io.warpline.graph.OrderOp;
import io.warpline.graph.ReduceOp;
import io.warpline.graph.SignalOp;
import io.warpline.graph.StructuredOp;

/** How a node reads one of its inputs. */
enum Access {
    /** Element by element, so the input's formula can be part of its own. */
    FORMULA,
    /** From memory, with any strides. */
    STRIDED,
    /** The same, or as the positions along some axes, which need no memory. */
    OPERAND,
    /** From memory, as matrices. The back end says whether they may be transposed. */
    MATRICES,
    /** From the whole of a buffer, in row-major order. */
    DENSE,
    /** The same, and it destroys them. */
    OVERWRITING;

    static Access of(Node node, int input) {
        return switch (node.op()) {
            case ArrayOp.Lookup _ -> input == 0 ? STRIDED : FORMULA;
            case ArrayOp.Prefix _ -> input == 0 ? FORMULA : DENSE;
            case LoopOp.Enter _, LoopOp.Carried _ -> input == node.inputs().size() - 1 ? FORMULA : DENSE;
            case ArrayOp.Argument _, ArrayOp.Result _, LoopOp _ -> DENSE;
            case ArrayOp _, ReduceOp.OverAxes _, ReduceOp.Violation _, SignalOp.Transform _ -> FORMULA;
            case ReduceOp.Scan _, ReduceOp.TopK _ -> STRIDED;
            case Fusion _ -> OPERAND;
            case Matmul _, Decomposition.Solve _ -> MATRICES;
            case SignalOp.Fft fft -> fft.sides() == SignalOp.Sides.TO_REAL ? OVERWRITING : DENSE;
            case LibraryOp _ -> input == node.inputs().size() - 1 ? OVERWRITING : DENSE;
            case ReduceOp _, OrderOp _, SignalOp _, StructuredOp _, Decomposition _ -> DENSE;
        };
    }
}
