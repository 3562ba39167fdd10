package io.warpline.plan;

import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Which of a job's outputs have a length that depends on its data. To its plan such an output is padded, with the true result as a prefix and anything after it,
 * and the counts are further outputs after the job's own. So these jobs merge and split like any other.
 *
 * @param outputs by their positions
 */
public record TrueLengths(Map<Integer, Counted> outputs, int countCount) {
    /** {@code count} is a place among the counts. */
    public record Counted(int axis, int count) {}

    public boolean isEmpty() {
        return countCount == 0;
    }

    public boolean covers(int position) {
        return !isEmpty() && outputs.containsKey(position);
    }

    /** The job's own outputs, from all of its plan's. */
    public List<Tensor> trim(List<Tensor> padded) {
        return isEmpty()
                ? padded
                : IntStream.range(0, padded.size() - countCount)
                        .mapToObj(position -> trim(position, padded.get(position), padded))
                        .toList();
    }

    /** The output at a position, without its padding. {@code downloaded} ends with the counts. */
    public Tensor trim(int position, Tensor padded, List<Tensor> downloaded) {
        TensorType type = typeOf(position, padded.type(), downloaded);
        return new Tensor(type, padded.data().asSlice(0, type.sizeBytes()));
    }

    /** Its type. */
    public TensorType typeOf(int position, TensorType padded, List<Tensor> downloaded) {
        Counted counted = outputs.get(position);
        if (counted == null) {
            return padded;
        }
        Tensor count = downloaded.get(downloaded.size() - countCount + counted.count());
        long length = Elements.integer(count.data(), DType.INT64, 0);
        if (length < 0 || length > padded.shape().length(counted.axis())) {
            throw new IllegalStateException("An output of shape " + padded.shape() + " has the count " + length);
        }
        return new TensorType(padded.dtype(), padded.shape().with(counted.axis(), length));
    }

    TensorType leastTypeOf(int position, TensorType padded) {
        Counted counted = isEmpty() ? null : outputs.get(position);
        return counted == null
                ? padded
                : new TensorType(padded.dtype(), padded.shape().with(counted.axis(), 0));
    }
}
