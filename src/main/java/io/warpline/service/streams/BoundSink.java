package io.warpline.service.streams;

import io.warpline.plan.BoundPlan;
import io.warpline.problem.Code;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.stream.StreamDefinition;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import io.warpline.tensor.Tensor;
import io.warpline.wire.record.DecodedRecord;
import io.warpline.wire.record.SinkWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One of a stream's sinks, with the names of its outputs settled. */
final class BoundSink {
    private final StreamDefinition.Sink sink;
    private final List<String> outputs;
    private final SinkWriter writer;

    /** Throws a {@link Problem} if it names an output that is not among the pipeline's. */
    BoundSink(StreamDefinition stream, StreamDefinition.Sink sink, List<String> known) {
        List<String> next =
                stream.state().stream().map(StreamDefinition.State::next).toList();
        this.sink = sink;
        this.outputs = Objects.requireNonNullElseGet(
                sink.outputs(),
                () -> known.stream().filter(name -> !next.contains(name)).toList());
        Stream.concat(outputs.stream(), Stream.ofNullable(sink.when()))
                .forEach(name -> Names.matchExactly("output", name, known));
        if (sink.outputs() == null && outputs.isEmpty()) {
            throw Problem.invalid(
                    "Every output of the pipeline is state, so the sink %s would get none. List those that it should get in 'outputs'.",
                    sink.topic());
        }
        this.writer = new SinkWriter(stream, sink, outputs);
    }

    /** Throws a {@link Problem} with this code if the output that decides whether it is written is not boolean. */
    void requireCondition(BoundPlan plan, Code code) {
        String when = sink.when();
        DType dtype = when == null
                ? DType.BOOL
                : plan.leastTypeOf(plan.outputNames().indexOf(when)).dtype();
        if (when != null && dtype != DType.BOOL) {
            throw Problem.of(
                    code,
                    "The 'when' of the sink %s must name a boolean output, but '%s' is %s.",
                    sink.topic(),
                    when,
                    dtype.label());
        }
    }

    /** Null if the sink gets nothing of this record. */
    byte @Nullable [] write(Function<String, Tensor> outputNamed, DecodedRecord record, long maxBytes) {
        String when = sink.when();
        if (when != null && !hasTrue(outputNamed.apply(when))) {
            return null;
        }
        List<Tensor> tensors = new ArrayList<>(outputs.size());
        outputs.forEach(name -> tensors.add(outputNamed.apply(name)));
        return writer.write(tensors, record, maxBytes);
    }

    private static boolean hasTrue(Tensor flags) {
        for (long index = 0; index < flags.data().byteSize(); index++) {
            if (Elements.integer(flags.data(), DType.BOOL, index) != 0) {
                return true;
            }
        }
        return false;
    }
}
