package io.warpline.wire;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.ops.Catalogue;
import io.warpline.problem.Problem;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Tensors;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Reads bodies as a front door would. */
final class Requests {
    private Requests() {}

    /** The inputs of {@code op}, or with null those of a job document. */
    static List<Tensor> inputs(String op, String contentType, byte[] body) {
        JobRequest request = read(op, contentType, body);
        List<MemorySegment> data = request.load(size -> {
            if (size > 1 << 24) {
                throw Problem.tooLarge("No room.");
            }
            return MemorySegment.ofArray(new byte[(int) size]);
        });
        return IntStream.range(0, data.size())
                .mapToObj(index -> new Tensor(request.inputTypes().get(index), data.get(index)))
                .toList();
    }

    static JobRequest read(String op, String contentType, byte[] body) {
        return JobRequest.read(
                new Envelope(op == null ? null : Catalogue.find(op), Map.of(), contentType, ""),
                MemorySegment.ofArray(body.clone()));
    }

    static Tensor input(byte[] body) {
        return inputs("sum", "", body).getFirst();
    }

    static byte[] write(Format format, String name, Tensor tensor) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ResultBody body = ResultBody.of(format, new JobResult("id", "cpu", List.of(name), List.of(tensor)))) {
            while (body.hasNext()) {
                bytes.writeBytes(body.next().toArray(JAVA_BYTE));
            }
        }
        return bytes.toByteArray();
    }

    static void assertSame(Tensor actual, Tensor expected) {
        assertThat(actual.type()).isEqualTo(expected.type());
        assertThat(Tensors.bytes(actual)).isEqualTo(Tensors.bytes(expected));
    }
}
