package io.warpline.wire.kserve;

import io.warpline.job.EncodedTensor;
import io.warpline.job.NamedInput;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import io.warpline.wire.json.JsonSource;
import io.warpline.wire.json.JsonTensorReader;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of the inputs of an inference request. Its elements are in its JSON, or follow the JSON as raw bytes. */
final class InferenceInput {
    private static final List<String> FIELDS = List.of("name", "shape", "datatype", "parameters", "data");
    private static final String BINARY_SIZE = "binary_data_size";
    private static final List<String> PARAMETERS = InferenceRequest.withIgnored(BINARY_SIZE);

    private final JsonTensorReader data;
    private @Nullable String name;
    private @Nullable DType dtype;
    private @Nullable Shape shape;
    private @Nullable Long binaryBytes;

    InferenceInput(JsonSource json) throws IOException {
        data = new JsonTensorReader(json);
        try {
            json.forEachKnownField("An input", FIELDS, field -> read(json, field));
        } catch (Problem problem) {
            throw name == null ? problem : NamedInput.unreadable(name, problem);
        }
    }

    String name() {
        if (name == null) {
            throw Problem.invalid("An input has no 'name'.");
        }
        return name;
    }

    long binaryBytes() {
        return binaryBytes == null ? 0 : binaryBytes;
    }

    /** {@code binary} begins with its bytes, if it has any there. */
    EncodedTensor describe(MemorySegment binary) {
        if (dtype == null || shape == null) {
            throw Problem.invalid("It needs both 'datatype' and 'shape'.");
        }
        if (data.hasData() == (binaryBytes != null)) {
            throw Problem.invalid("It needs either 'data' or the parameter 'binary_data_size'.");
        }
        TensorType type = new TensorType(dtype, shape);
        if (binaryBytes == null) {
            return data.finishAs(type);
        }
        if (binaryBytes != type.sizeBytes()) {
            throw Problem.invalid(
                    "Its binary_data_size is %d, but %s of shape %s takes %d bytes.",
                    binaryBytes, InferenceTypes.nameOf(dtype), shape, type.sizeBytes());
        }
        if (binaryBytes > binary.byteSize()) {
            throw Problem.malformed(
                    "It has %d bytes, but the body has only %d more. Check Inference-Header-Content-Length.",
                    binaryBytes, binary.byteSize());
        }
        return new EncodedTensor(type, null, (_, _) -> binary.asSlice(0, type.sizeBytes()));
    }

    private void readParameter(String parameter, String text) {
        if (parameter.equals(BINARY_SIZE)) {
            binaryBytes = InferenceRequest.count(parameter, text);
        }
    }

    private void read(JsonSource json, String field) throws IOException {
        switch (field) {
            case "name" -> name = json.scalar(field);
            case "shape" -> shape = JsonTensorReader.readShape(json);
            case "datatype" -> dtype = InferenceTypes.named(json.scalar(field));
            case "parameters" ->
                json.forEachKnownField(
                        "The parameters of an input",
                        PARAMETERS,
                        parameter -> readParameter(parameter, json.scalar(parameter)));
            default -> data.measureData();
        }
    }
}
