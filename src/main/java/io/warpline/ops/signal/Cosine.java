package io.warpline.ops.signal;

import io.warpline.expand.Transforms.Span;
import io.warpline.graph.Node;
import io.warpline.graph.SignalOp;
import io.warpline.ops.Call;
import io.warpline.ops.Checks;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.ops.ResultTypes;
import java.util.List;

/**
 * The cosine transforms of {@code scipy.fft}, of types 2 and 3. Each is the transpose of the other and, but for the scale,
 * its inverse. */
public final class Cosine {
    private static final Param<Long> TYPE = Param.integer("type", "2 or 3.").byDefault("2");

    public static final List<Operation> OPERATIONS = List.of(
            alongOne("dct", "The discrete cosine transform along one axis.", false),
            alongOne("idct", "The inverse discrete cosine transform along one axis.", true),
            alongAny("dctn", "The discrete cosine transform along any axes.", false),
            alongAny("idctn", "The inverse discrete cosine transform along any axes.", true));

    private Cosine() {}

    private static Operation alongOne(String name, String summary, boolean inverse) {
        return Operation.named(name, summary)
                .example("", "3 7")
                .params(TYPE, Spans.N, Spans.AXIS, Spans.NORM)
                .result(call -> lower(call, Spans.one(call, false), inverse));
    }

    private static Operation alongAny(String name, String summary, boolean inverse) {
        return Operation.named(name, summary)
                .example("", "3 4")
                .params(TYPE, Spans.S, Spans.AXES, Spans.NORM)
                .result(call -> {
                    call.axesOrAll(call.get(Spans.AXES), "x");
                    return lower(call, Spans.several(call, call.get(Spans.AXES), false), inverse);
                });
    }

    private static Node lower(Call call, List<Span> spans, boolean inverse) {
        Checks.within("type", call.get(TYPE), 2, 3);
        Node x = call.input("x");
        if (spans.isEmpty()) {
            return x;
        }
        for (Span span : spans) {
            x = x.fitted(span.axis(), span.length());
        }
        SignalOp.Dct dct = new SignalOp.Dct(
                spans.stream().map(span -> basisOf(call, span, inverse)).toList());
        return x.as(ResultTypes.working(x.dtype())).partwise(part -> part.then(dct));
    }

    private static SignalOp.Basis basisOf(Call call, Span span, boolean inverse) {
        boolean toFrequencies = (call.get(TYPE) == 2) != inverse;
        Spans.Norm norm = call.get(Spans.NORM);
        double scale = norm.scale(2.0 * (double) span.length(), inverse);
        double firstWeight = scale * (norm == Spans.Norm.ORTHO ? Math.sqrt(2) : toFrequencies ? 2 : 1);
        return new SignalOp.Basis(span.axis(), span.length(), toFrequencies, firstWeight, 2 * scale);
    }
}
