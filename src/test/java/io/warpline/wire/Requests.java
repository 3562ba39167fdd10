package io.warpline.wire;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.job.JobRequest;
import io.warpline.job.JobResult;
import io.warpline.job.LinkedRoutine;
import io.warpline.ops.catalogue.Catalogue;
import io.warpline.pipeline.InputType;
import io.warpline.plan.BoundPlan;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.Allocator;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Tensors;
import io.warpline.wire.bytes.ResultBody;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Reads bodies as a front door would. */
public final class Requests {
    static final LinkedRoutine.Library BUILT_INS = name -> LinkedRoutine.of(Catalogue.find(name));

    private Requests() {}

    /** The inputs of {@code op}, or with null those of a job document. */
    static List<Tensor> inputs(String op, String contentType, byte[] body) {
        JobRequest request = read(op, contentType, body);
        List<InputType> types = request.inputTypes(name -> {
            throw Problem.of(Code.NOT_FOUND, "No stored tensor %s.", name);
        });
        Allocator allocator = size -> {
            if (size > 1 << 24) {
                throw Problem.tooLarge("No room.");
            }
            return MemorySegment.ofArray(new byte[(int) size]);
        };
        return IntStream.range(0, types.size())
                .mapToObj(index -> new Tensor(
                        types.get(index).type(),
                        request.load(
                                new BoundPlan.Feed(
                                        index, types.get(index).type().dtype()),
                                allocator)))
                .toList();
    }

    static JobRequest read(String op, String contentType, byte[] body) {
        return JobReader.read(
                new ResolvedHeaders(op == null ? null : BUILT_INS.find(op), Map.of(), contentType, ""),
                MemorySegment.ofArray(body.clone()),
                BUILT_INS);
    }

    static Tensor input(byte[] body) {
        return inputs("sum", "", body).getFirst();
    }

    static byte[] write(Format format, String name, Tensor tensor) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ResultBody body = format.bodyOf(new JobResult("id", "cpu", List.of(name), List.of(tensor)))) {
            while (body.hasNext()) {
                bytes.writeBytes(body.next().toArray(JAVA_BYTE));
            }
        }
        return bytes.toByteArray();
    }

    public static void assertSame(Tensor actual, Tensor expected) {
        assertThat(actual.type()).isEqualTo(expected.type());
        assertThat(Tensors.bytes(actual)).isEqualTo(Tensors.bytes(expected));
    }
}
