package io.warpline.wire.json;

import com.fasterxml.jackson.core.JsonGenerator;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import java.io.IOException;

/** Writes a tensor's data as nested arrays, a leaf at a time. A leaf is an element, or in an empty tensor an empty array. */
public final class NestedNumbers {
    /** An empty tensor takes no memory, yet nested it could be terabytes of brackets. Past this many it is written flat. */
    private static final long MAX_EMPTY_ARRAYS = 1 << 20;

    private final Tensor tensor;
    private final Shape shape;

    /** How many axes come before the first empty one. */
    private final int depth;

    private final long leaves;
    private long leaf;

    NestedNumbers(Tensor tensor) {
        this.tensor = tensor;
        this.shape = tensor.type().shape();
        int axes = 0;
        long count = 1;
        while (axes < shape.rank() && shape.length(axes) > 0) {
            count *= shape.length(axes++);
        }
        boolean isFlat = shape.elementCount() == 0 && count > MAX_EMPTY_ARRAYS;
        this.depth = isFlat ? 0 : axes;
        this.leaves = isFlat ? 1 : count;
    }

    public static void write(JsonGenerator json, Tensor tensor) throws IOException {
        NestedNumbers numbers = new NestedNumbers(tensor);
        while (numbers.hasNext()) {
            numbers.writeNext(json);
        }
    }

    boolean hasNext() {
        return leaf < leaves;
    }

    void writeNext(JsonGenerator json) throws IOException {
        for (int opened = arraysMeetingAt(leaf); opened > 0; opened--) {
            json.writeStartArray();
        }
        writeLeaf(json, tensor.type().columnMajor() ? columnMajorPlace(leaf) : leaf);
        leaf++;
        for (int closed = arraysMeetingAt(leaf); closed > 0; closed--) {
            json.writeEndArray();
        }
    }

    /** How many arrays end before a leaf, which is also how many begin there. */
    private int arraysMeetingAt(long index) {
        int count = 0;
        for (int axis = depth - 1; axis >= 0 && index % shape.length(axis) == 0; axis--) {
            index /= shape.length(axis);
            count++;
        }
        return count;
    }

    private long columnMajorPlace(long index) {
        long place = 0;
        for (int axis = depth - 1; axis >= 0; axis--) {
            place = place * shape.length(axis) + index % shape.length(axis);
            index /= shape.length(axis);
        }
        return place;
    }

    private void writeLeaf(JsonGenerator json, long index) throws IOException {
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
