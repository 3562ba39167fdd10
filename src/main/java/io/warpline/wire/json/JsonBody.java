package io.warpline.wire.json;

import com.fasterxml.jackson.core.JsonGenerator;
import io.warpline.job.JobResult;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import io.warpline.wire.bytes.EncodedBody;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.LongStream;

/** Outputs as JSON, with their data nested. */
public final class JsonBody extends EncodedBody {
    /** An empty tensor takes no memory, yet nested it could be terabytes of brackets. Past this many it is written flat. */
    private static final long MAX_EMPTY_ARRAYS = 1 << 20;

    private final List<Tensor> tensors;

    /** None for a tensor that is the whole text. */
    private final List<String> names;

    private final JsonGenerator json;
    private int output;

    /** The lengths of the current output's axes, up to the first empty one. */
    private long[] nesting = {};

    /** A leaf is an element, or in an empty tensor an empty array. */
    private long leaves;

    private long leaf;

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
        Tensor tensor = tensors.get(output);
        if (leaf == 0) {
            if (!names.isEmpty()) {
                json.writeFieldName(names.get(output));
            }
            startTensor(tensor.type());
        }
        for (int opened = arraysMeetingAt(leaf); opened > 0; opened--) {
            json.writeStartArray();
        }
        writeLeaf(tensor, tensor.type().columnMajor() ? columnMajorPlace(leaf) : leaf);
        leaf++;
        for (int closed = arraysMeetingAt(leaf); closed > 0; closed--) {
            json.writeEndArray();
        }
        if (leaf == leaves) {
            json.writeEndObject();
            output++;
            leaf = 0;
        }
        return true;
    }

    private void startTensor(TensorType type) throws IOException {
        long[] lengths = type.shape().lengths();
        json.writeStartObject();
        json.writeStringField("dtype", type.dtype().label());
        json.writeFieldName("shape");
        json.writeArray(lengths, 0, lengths.length);
        json.writeFieldName("data");
        nesting = LongStream.of(lengths).takeWhile(length -> length > 0).toArray();
        leaves = Shape.of(nesting).elementCount();
        if (type.sizeBytes() == 0 && leaves > MAX_EMPTY_ARRAYS) {
            nesting = new long[0];
            leaves = 1;
        }
    }

    /** How many arrays end before a leaf, which is also how many begin there. */
    private int arraysMeetingAt(long index) {
        int count = 0;
        for (int axis = nesting.length - 1; axis >= 0 && index % nesting[axis] == 0; axis--) {
            index /= nesting[axis];
            count++;
        }
        return count;
    }

    private long columnMajorPlace(long index) {
        long place = 0;
        for (int axis = nesting.length - 1; axis >= 0; axis--) {
            place = place * nesting[axis] + index % nesting[axis];
            index /= nesting[axis];
        }
        return place;
    }

    private void writeLeaf(Tensor tensor, long index) throws IOException {
        DType dtype = tensor.type().dtype();
        if (tensor.data().byteSize() == 0) {
            json.writeStartArray();
            json.writeEndArray();
        } else if (dtype.isComplex()) {
            json.writeStartArray();
            JsonNumbers.write(json, tensor.data(), dtype.realPart(), 2 * index);
            JsonNumbers.write(json, tensor.data(), dtype.realPart(), 2 * index + 1);
            json.writeEndArray();
        } else {
            JsonNumbers.write(json, tensor.data(), dtype, index);
        }
    }
}
