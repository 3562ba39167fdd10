package io.warpline.stream;

import io.warpline.tensor.DType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where one of a pipeline's inputs lies in a record.
 *
 * @param field a JSON pointer, which is empty for the whole value
 * @param isTimestamp whether it is the record's time, and not in its value
 * @param shape with -1 for a length that follows from the data
 * @param offset of packed elements, in bytes
 */
public record RecordInput(
        String name,
        String field,
        boolean isTimestamp,
        @Nullable DType dtype,
        @Nullable List<Long> shape,
        long offset,
        boolean isBigEndian) {}
