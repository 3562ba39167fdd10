package io.warpline.wire.json;

import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.stream.RecordInput;
import io.warpline.stream.StreamDefinition.Format;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** Reads one of the inputs in a stream's document. It is finished later, since the source may come after it. */
final class RecordInputReader {
    private static final List<String> FIELDS = List.of("field", "record", "dtype", "shape", "offset", "byte_order");

    private final String name;
    private final Map<String, String> texts = new HashMap<>();
    private @Nullable List<Long> shape;

    private RecordInputReader(String name) {
        this.name = name;
    }

    static RecordInputReader read(String name, JsonSource json) throws IOException {
        RecordInputReader reader = new RecordInputReader(name);
        StreamFields.within(
                reader.part(),
                () -> json.forEachKnownField("An input", FIELDS, field -> {
                    if (field.equals("shape")) {
                        reader.shape = checked(SavedPipelineReader.readLengths(json));
                    } else {
                        reader.texts.put(field, json.scalar(field));
                    }
                }));
        return reader;
    }

    RecordInput finish(Format format) {
        try {
            boolean isTimestamp = texts.containsKey("record");
            if (isTimestamp) {
                Names.match("part of a record", texts.getOrDefault("record", ""), List.of("timestamp"));
                refuse("the record's timestamp", "field", "offset", "byte_order");
            } else if (format == Format.RAW) {
                refuse("the format raw", "field");
            } else if (format == Format.NPY) {
                refuse("the format npy", "field", "offset", "byte_order");
            }
            String dtype = texts.get("dtype");
            return new RecordInput(
                    name,
                    StreamFields.pointer(texts.getOrDefault("field", "")),
                    isTimestamp,
                    dtype == null ? null : DType.named(dtype),
                    shape,
                    offset(),
                    isBigEndian());
        } catch (Problem problem) {
            throw StreamFields.in(part(), problem);
        }
    }

    private String part() {
        return "the input '" + name + "'";
    }

    private void refuse(String kind, String... fields) {
        for (String field : fields) {
            if (texts.containsKey(field)) {
                throw Problem.invalid("The field '%s' does not apply to %s.", field, kind);
            }
        }
    }

    private long offset() {
        String text = texts.getOrDefault("offset", "0");
        int offset = NumberUtils.toInt(text.replaceFirst("\\.0+$", ""), -1);
        if (offset < 0) {
            throw Problem.invalid(
                    "The field 'offset' must be a whole number of bytes, from 0 to %d, but is %s.",
                    Integer.MAX_VALUE, Problem.quote(text));
        }
        return offset;
    }

    /** NumPy's spelling of a dtype, such as {@code >i2}, may give the order too. */
    private boolean isBigEndian() {
        String dtype = texts.getOrDefault("dtype", "");
        String order = texts.getOrDefault("byte_order", dtype.startsWith(">") ? "big" : "little");
        boolean isBig =
                Names.match("byte order", order, List.of("little", "big")).equals("big");
        if (dtype.startsWith(isBig ? "<" : ">")) {
            throw Problem.invalid(
                    "The dtype %s contradicts the byte order %s.", Problem.quote(dtype), Problem.quote(order));
        }
        return isBig;
    }

    private static List<Long> checked(List<Long> lengths) {
        int unknown = Collections.frequency(lengths, -1L);
        if (unknown > 1 || (unknown == 1 && lengths.contains(0L))) {
            throw Problem.invalid(
                    "The shape %s does not follow from a count of elements. It may have one -1, and then no 0.",
                    lengths);
        }
        var _ = Shape.of(lengths.stream().mapToLong(Math::abs).toArray());
        return lengths;
    }
}
