package io.warpline.wire.kserve;

import io.warpline.tensor.Tensor;
import io.warpline.wire.bytes.PiecesBody;
import io.warpline.wire.bytes.ResultBody;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The answer to an {@link InferenceRequest}: JSON, and then the bytes of the binary outputs, which are not copied. */
public record InferenceReply(
        String model, String version, @Nullable String id, List<Output> outputs) {
    public record Output(String name, Tensor tensor, boolean isBinary) {}

    public boolean hasBinary() {
        return outputs.stream().anyMatch(Output::isBinary);
    }

    /** Of the outputs that are written as JSON. */
    public long textElements() {
        return outputs.stream()
                .filter(output -> !output.isBinary())
                .mapToLong(output -> output.tensor().type().shape().elementCount())
                .sum();
    }

    /** It encodes the JSON to learn this, and keeps none of it. */
    public long measureJson() {
        long sizeBytes = 0;
        for (ResultBody json = json(); json.hasNext(); ) {
            sizeBytes += json.next().byteSize();
        }
        return sizeBytes;
    }

    /** The whole body, unless it {@link #hasBinary}. */
    public ResultBody json() {
        return new InferenceJson(this);
    }

    /** {@code jsonBytes} is from {@link #measureJson}. */
    public ResultBody jsonAndBinary(long jsonBytes) {
        ResultBody json = json();
        ResultBody binary = new PiecesBody(outputs.stream()
                .filter(Output::isBinary)
                .map(output -> output.tensor().data())
                .toList());
        return new ResultBody() {
            @Override
            public long lengthBytes() {
                return jsonBytes + binary.lengthBytes();
            }

            @Override
            public boolean hasNext() {
                return json.hasNext() || binary.hasNext();
            }

            @Override
            public MemorySegment next() {
                return json.hasNext() ? json.next() : binary.next();
            }
        };
    }
}
