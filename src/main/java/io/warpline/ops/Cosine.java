package io.warpline.ops;

import io.warpline.plan.Expression;
import io.warpline.plan.Operator;
import io.warpline.plan.Primitive;
import io.warpline.plan.View;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.stream.LongStream;

/**
 * The cosine transforms of {@code scipy.fft}, of types 2 and 3. Each is the transpose of the other and, but for the scale,
 * its inverse. With the even samples first and the odd ones after them, backwards, either is a Fourier transform of the
 * same length and a turn of each bin (Makhoul, 1980).
 */
final class Cosine {
    private static final Param<Long> TYPE = Param.integer("type", "2 or 3.").byDefault("2");

    static final List<Operation> OPERATIONS = List.of(
            alongOne("dct", "The discrete cosine transform along one axis.", false),
            alongOne("idct", "The inverse discrete cosine transform along one axis.", true),
            alongAny("dctn", "The discrete cosine transform along any axes.", false),
            alongAny("idctn", "The inverse discrete cosine transform along any axes.", true));

    /**
     * A transform of one length. The entry of its matrix for frequency k and sample n is the weight of k times cos(pi k (2 n
     * + 1) / (2 length)).
     */
    private record Basis(long length, boolean toFrequencies, double firstWeight, double weight) {
        static Basis of(Call call, long length, boolean inverse) {
            boolean toFrequencies = (call.get(TYPE) == 2) != inverse;
            Span.Norm norm = call.get(Span.NORM);
            double scale = norm.scale(2.0 * (double) length, inverse);
            return new Basis(
                    length,
                    toFrequencies,
                    scale * (norm == Span.Norm.ORTHO ? Math.sqrt(2) : toFrequencies ? 2 : 1),
                    2 * scale);
        }

        List<Double> matrix() {
            return LongStream.range(0, length * length)
                    .mapToObj(index -> toFrequencies
                            ? entry(index / length, index % length)
                            : entry(index % length, index / length))
                    .toList();
        }

        private double entry(long k, long n) {
            return (k == 0 ? firstWeight : weight)
                    * Math.cos(Math.PI * (double) (k * (2 * n + 1)) / (2.0 * (double) length));
        }

        /** The weighted turn of each bin. */
        Expression turns() {
            Expression k = Expression.position(length, 0).as(DType.FLOAT64);
            Expression angle = k.times(k.number((toFrequencies ? -Math.PI : Math.PI) / (2.0 * (double) length)));
            return Operator.EXP
                    .of(Operator.FROM_PARTS.of(k.number(0), angle))
                    .scaled(k.number(weight).where(k, firstWeight));
        }
    }

    private Cosine() {}

    private static Operation alongOne(String name, String summary, boolean inverse) {
        return Operation.named(name, summary)
                .params(TYPE, Span.N, Span.AXIS, Span.NORM)
                .result(call -> lower(call, Span.one(call, false), inverse));
    }

    private static Operation alongAny(String name, String summary, boolean inverse) {
        return Operation.named(name, summary)
                .params(TYPE, Span.S, Span.AXES, Span.NORM)
                .result(call -> {
                    call.axesOrAll(call.get(Span.AXES), "x");
                    return lower(call, Span.several(call, call.get(Span.AXES), false), inverse);
                });
    }

    private static Expression lower(Call call, List<Span> spans, boolean inverse) {
        Checks.within("type", call.get(TYPE), 2, 3);
        View x = call.input("x");
        return spans.isEmpty() ? x : x.partwise(part -> ofReal(call, call.plan().view(part), spans, inverse));
    }

    private static View ofReal(Call call, View x, List<Span> spans, boolean inverse) {
        PlanBuilder plan = call.plan();
        DType dtype = ResultTypes.working(x.dtype());
        if (plan.capabilities().has(Capabilities.Trait.BLOCK_DCT) && isOfBlocks(x, spans)) {
            View blocks = plan.rowMajor(x.as(dtype));
            View result = plan.allocate(dtype, x.shape());
            plan.addReading(
                    blocks,
                    new Primitive.BlockDct(
                            blocks.value(),
                            Basis.of(call, Primitive.BlockDct.SIDE, inverse).matrix(),
                            result.value()),
                    result);
            return result;
        }
        Dft dft = new Dft(plan, ResultTypes.complex(dtype));
        for (Span span : spans) {
            View rows = x.moveAxis(span.axis(), -1);
            rows = rows.length(-1) == span.length() ? rows : dft.fitted(rows, span.length(), dtype);
            x = alongRows(dft, rows, Basis.of(call, span.length(), inverse)).moveAxis(-1, span.axis());
        }
        return x;
    }

    private static boolean isOfBlocks(View x, List<Span> spans) {
        int side = Primitive.BlockDct.SIDE;
        return spans.size() == 2
                && spans.stream()
                        .allMatch(span ->
                                span.axis() >= x.rank() - 2 && span.length() == side && x.length(span.axis()) == side);
    }

    private static View alongRows(Dft dft, View rows, Basis basis) {
        PlanBuilder plan = dft.plan();
        long length = basis.length();
        long odd = length / 2;
        long even = length - odd;
        View turns = plan.view(basis.turns().as(dft.dtype()));
        if (basis.toFrequencies()) {
            View reordered = plan.allocate(dft.dtype(), rows.shape());
            plan.assign(reordered.slice(-1, 0, even), rows.slice(-1, 0, even, 2));
            plan.assign(reordered.slice(-1, length - 1, odd, -1), rows.slice(-1, 1, odd, 2));
            return plan.view(
                    dft.complex(reordered, -1, length, false).times(turns).real());
        }
        View reordered = dft.complex(plan.view(turns.scaled(rows.as(dft.dtype().realPart()))), -1, length, true);
        View samples = plan.allocate(dft.dtype().realPart(), rows.shape());
        plan.assign(samples.slice(-1, 0, even, 2), reordered.slice(-1, 0, even));
        plan.assign(samples.slice(-1, 1, odd, 2), reordered.slice(-1, length - 1, odd, -1));
        return samples;
    }
}
