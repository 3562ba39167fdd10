package io.warpline.expand;

import io.warpline.graph.Node;
import io.warpline.graph.Rewrite;
import io.warpline.graph.SignalOp;
import io.warpline.tensor.DType;

/**
 * Writes cosine transforms as Fourier transforms. With the even samples first and the odd ones after them, backwards, one is a Fourier
 * transform of the same length and a turn of each bin (Makhoul, 1980).
 */
public final class Cosines {
    public static final Rewrite<SignalOp.Dct> EXPAND = new Rewrite<>(SignalOp.Dct.class, (node, dct) -> {
        Node x = node.input(0);
        for (SignalOp.Basis basis : dct.bases()) {
            x = alongRows(x.moveAxis(basis.axis(), -1), basis).moveAxis(-1, basis.axis());
        }
        return x;
    });

    private Cosines() {}

    private static Node alongRows(Node rows, SignalOp.Basis basis) {
        long length = basis.length();
        DType complex = rows.dtype().promote(DType.COMPLEX64);
        SignalOp.Dft dft = new SignalOp.Dft(SignalOp.Sides.COMPLEX, length, !basis.toFrequencies(), 1);
        Node index = rows.indices(-1);
        Node k = index.as(DType.FLOAT64);
        Node turns = Transforms.turns(k.scaled((basis.toFrequencies() ? -Math.PI : Math.PI) / (2.0 * (double) length)))
                .scaled(k.number(basis.weight()).where(k, basis.firstWeight()))
                .as(complex);
        if (basis.toFrequencies()) {
            Node doubled = index.plus(index);
            Node source = doubled.lessThan((double) length)
                    .choose(doubled, index.number(2.0 * (double) length - 1).minus(doubled));
            return rows.lookUp(-1, source).as(complex).then(dft).times(turns).real();
        }
        Node half = k.scaled(0.5).as(DType.INT64);
        return turns.scaled(rows)
                .then(dft)
                .lookUp(
                        -1,
                        half.plus(half)
                                .equalTo(index)
                                .choose(half, index.number(length - 1.0).minus(half)))
                .real();
    }
}
