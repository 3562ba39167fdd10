package io.warpline.wire.kserve;

import com.fasterxml.jackson.core.JsonGenerator;
import io.warpline.tensor.DType;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import io.warpline.wire.bytes.EncodedBody;
import io.warpline.wire.json.JsonNumbers;
import io.warpline.wire.json.JsonSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** The JSON of an {@link InferenceReply}. Its data is flat. */
final class InferenceJson extends EncodedBody {
    private final List<InferenceReply.Output> outputs;
    private final JsonGenerator json;
    private int output;

    /** The next number of that output. */
    private long number;

    InferenceJson(InferenceReply reply) {
        this.outputs = reply.outputs();
        try {
            json = JsonSource.FACTORY.createGenerator(encoded);
            json.writeStartObject();
            json.writeStringField("model_name", reply.model());
            json.writeStringField("model_version", reply.version());
            if (reply.id() != null) {
                json.writeStringField("id", reply.id());
            }
            json.writeArrayFieldStart("outputs");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    protected boolean step() throws IOException {
        if (output == outputs.size()) {
            json.writeEndArray();
            json.writeEndObject();
            json.close();
            return false;
        }
        InferenceReply.Output current = outputs.get(output);
        Tensor tensor = current.tensor();
        DType part = tensor.type().dtype().realPart();
        long numbers = current.isBinary() ? 0 : tensor.data().byteSize() / part.sizeBytes();
        if (number == 0) {
            startOutput(current);
        }
        if (number < numbers) {
            JsonNumbers.write(json, tensor.data(), part, number++);
        }
        if (number == numbers) {
            if (!current.isBinary()) {
                json.writeEndArray();
            }
            json.writeEndObject();
            output++;
            number = 0;
        }
        return true;
    }

    private void startOutput(InferenceReply.Output current) throws IOException {
        TensorType type = current.tensor().type();
        long[] shape = InferenceTypes.shapeOf(type);
        json.writeStartObject();
        json.writeStringField("name", current.name());
        json.writeStringField("datatype", InferenceTypes.nameOf(type.dtype()));
        json.writeFieldName("shape");
        json.writeArray(shape, 0, shape.length);
        // Triton's C++ client fails on parameters that are empty.
        if (type.dtype().isComplex() || current.isBinary()) {
            json.writeObjectFieldStart("parameters");
            if (type.dtype().isComplex()) {
                json.writeBooleanField("complex", true);
            }
            if (current.isBinary()) {
                json.writeNumberField("binary_data_size", type.sizeBytes());
            }
            json.writeEndObject();
        }
        if (!current.isBinary()) {
            json.writeArrayFieldStart("data");
        }
    }
}
