package io.warpline.testing;

import io.warpline.compiler.Capabilities;
import io.warpline.cuda.rewrites.CudaRewrites;
import io.warpline.expand.Decompositions;
import io.warpline.graph.Matmul;
import io.warpline.graph.Node;
import io.warpline.graph.Rewrite;
import io.warpline.graph.SignalOp;
import io.warpline.tensor.Shape;
import io.warpline.work.CostModel;
import java.util.List;
import java.util.stream.Stream;

/** Lets any back end run what a GPU's rewrites make. */
public final class GpuRewrites {
    /** The two nodes that only our GPU kernels take, as their definitions. */
    private static final List<Rewrite<?>> DEFINITIONS = List.of(
            new Rewrite<>(
                    SignalOp.Transform.class,
                    (node, fft) -> node.input(0)
                            .moveAxis(fft.axis(), -1)
                            .then(new SignalOp.Dft(fft.sides(), fft.length(), fft.inverse(), fft.scale()))
                            .moveAxis(-1, fft.axis())),
            new Rewrite<>(SignalOp.BlockDct.class, (node, dct) -> {
                Node basis = dct.basis().stream()
                        .map(entry -> node.number(entry).expand(0))
                        .reduce((first, second) -> first.concat(0, second))
                        .orElseThrow()
                        .reshape(Shape.of(node.length(-1), node.length(-1)));
                return Matmul.of(Matmul.of(basis, node.input(0), false), basis.transposed(), false);
            }));

    private GpuRewrites() {}

    /** A back end's capabilities, with a GPU's rewrites before its own. */
    public static Capabilities before(Capabilities own) {
        return new Capabilities(
                Stream.of(CudaRewrites.of(Decompositions.Offer.NONE, Cards.H100), DEFINITIONS, own.rewrites())
                        .flatMap(List::stream)
                        .toList(),
                CostModel.H100,
                (_, _) -> false,
                false,
                own.joining());
    }
}
