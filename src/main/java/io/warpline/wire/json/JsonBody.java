package io.warpline.wire.json;

import com.fasterxml.jackson.core.JsonGenerator;
import io.warpline.job.JobResult;
import io.warpline.tensor.Tensor;
import io.warpline.wire.bytes.EncodedBody;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Outputs as JSON, with their data nested. */
public final class JsonBody extends EncodedBody {
    private final List<Tensor> tensors;

    /** None for a tensor that is the whole text. */
    private final List<String> names;

    private final JsonGenerator json;
    private int output;

    /** Of the current output, once it has begun. */
    private @Nullable NestedNumbers numbers;

    public JsonBody(Tensor tensor) {
        this(List.of(tensor), List.of());
    }

    public JsonBody(JobResult result) {
        this(result.outputs(), result.names());
        try {
            json.writeStartObject();
            json.writeStringField("id", result.id());
            json.writeStringField("device", result.deviceId());
            json.writeObjectFieldStart("outputs");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private JsonBody(List<Tensor> tensors, List<String> names) {
        this.tensors = tensors;
        this.names = names;
        try {
            json = JsonSource.FACTORY.createGenerator(encoded);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    protected boolean step() throws IOException {
        if (output == tensors.size()) {
            while (!json.getOutputContext().inRoot()) {
                json.writeEndObject();
            }
            json.writeRaw('\n');
            json.close();
            return false;
        }
        if (numbers == null) {
            numbers = startTensor(tensors.get(output));
        }
        numbers.writeNext(json);
        if (!numbers.hasNext()) {
            json.writeEndObject();
            output++;
            numbers = null;
        }
        return true;
    }

    private NestedNumbers startTensor(Tensor tensor) throws IOException {
        if (!names.isEmpty()) {
            json.writeFieldName(names.get(output));
        }
        long[] lengths = tensor.type().shape().lengths();
        json.writeStartObject();
        json.writeStringField("dtype", tensor.type().dtype().label());
        json.writeFieldName("shape");
        json.writeArray(lengths, 0, lengths.length);
        json.writeFieldName("data");
        return new NestedNumbers(tensor);
    }
}
