package io.warpline.wire.json;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.warpline.job.EncodedTensor;
import io.warpline.job.JobBuilder;
import io.warpline.job.JobInput;
import io.warpline.job.RegionUses;
import io.warpline.job.Regions;
import io.warpline.job.TensorReference;
import io.warpline.problem.NameRule;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Digits;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** Finds the dtype and shape of a tensor in JSON, and checks that its nesting fits them. */
public final class JsonTensorReader {
    /** The advice for a body that is not JSON. */
    public static final String SEND_TENSORS =
            "Send tensors as JSON, or as .npy or .npz (numpy.save, numpy.savez) with that content type or none.";

    private static final List<String> FIELDS = List.of("dtype", "shape", "data", "tensor", "region", "offset");
    private static final String AS_ARRAYS =
            "Write a JavaScript typed array with Array.from, and pandas data with orient=\"values\".";
    private static final String AS_NUMBERS =
            "Base64 and other encodings are not read: write the numbers in nested arrays, or send the tensor in binary, as .npy.";

    /** What PowerShell makes of an array that lies too deep. */
    private static final Pattern FLATTENED = Pattern.compile("System\\..*|[-+.\\dE]++ [-+.\\dE ]++");

    /** Of one byte in Base64. */
    private static final int MIN_ENCODED_LENGTH = 4;

    private final JsonSource json;
    private final Nesting nesting = new Nesting();
    private @Nullable DType declaredDtype;
    private @Nullable String storedName;
    private @Nullable Shape declared;
    private @Nullable String region;
    private @Nullable Long offset;
    private JsonSource.@Nullable Place data;

    /** Of the numbers so far, if they are bare. */
    private @Nullable Digits digits;

    public JsonTensorReader(JsonSource json) {
        this.json = json;
    }

    /** For a place where shared memory may not be named. */
    public static JobInput describe(JsonSource json) throws IOException {
        return describe(json, true, new RegionUses(Regions.NONE));
    }

    /** For one of a job's own inputs. */
    public static JobInput describe(JsonSource json, JobBuilder job) throws IOException {
        return describe(json, job.needsData(), job.regionUses());
    }

    /** Unless it {@code needsData}, a tensor may have only a dtype and a shape. */
    private static JobInput describe(JsonSource json, boolean needsData, RegionUses uses) throws IOException {
        JsonTensorReader reader = read(json, null);
        if (reader.region != null && needsData) {
            return reader.inRegion(reader.region, uses);
        }
        if (reader.storedName != null) {
            return reader.reference(reader.storedName);
        }
        return needsData || reader.hasData() ? reader.finish() : reader.typeAlone();
    }

    /** For a place where a stored tensor may not be named. {@code dtype} holds unless the tensor gives its own. */
    public static EncodedTensor describeWritten(JsonSource json, @Nullable DType dtype) throws IOException {
        JsonTensorReader reader = read(json, dtype);
        if (reader.storedName != null) {
            throw Problem.invalid("It names a stored tensor, but here the numbers must be written out.");
        }
        if (reader.region != null) {
            throw Problem.invalid("It names a region, but here the numbers must be written out.");
        }
        return reader.finish();
    }

    private static JsonTensorReader read(JsonSource json, @Nullable DType dtype) throws IOException {
        if (json.token() == JsonToken.VALUE_NULL) {
            throw Problem.invalid("It is null. Send a tensor, or \"NaN\" for one missing number.");
        }
        JsonTensorReader reader = new JsonTensorReader(json);
        reader.declaredDtype = dtype;
        if (json.token() == JsonToken.START_OBJECT) {
            reader.readFields();
        } else {
            reader.digits = dtype == null ? Digits.NONE : null;
            reader.measureData();
        }
        return reader;
    }

    private EncodedTensor typeAlone() {
        if (declared == null) {
            throw Problem.invalid("It needs the field 'shape', or 'data'.");
        }
        return EncodedTensor.withoutData(
                new TensorType(Objects.requireNonNullElse(declaredDtype, DType.FLOAT64), declared));
    }

    private void readFields() throws IOException {
        try {
            json.forEachKnownField("A tensor", FIELDS, this::readField);
        } catch (Problem problem) {
            throw "0".equals(json.parser.currentName())
                    ? Problem.invalid("It is an object with numbered fields. %s", AS_ARRAYS)
                    : problem;
        }
        if (region == null && offset != null) {
            throw Problem.invalid("It has an 'offset', but no 'region'.");
        }
        if (region != null && (data != null || storedName != null)) {
            throw Problem.invalid("It has a 'region', and 'data' or 'tensor' too. Give only one of them.");
        }
    }

    private EncodedTensor inRegion(String id, RegionUses uses) {
        if (declaredDtype == null || declared == null) {
            throw Problem.invalid("It lies in a region, so it needs the fields 'dtype' and 'shape'.");
        }
        TensorType type = new TensorType(declaredDtype, declared);
        MemorySegment elements = uses.read(id, Objects.requireNonNullElse(offset, 0L), type.sizeBytes())
                .memory();
        return new EncodedTensor(type, null, (_, _) -> elements);
    }

    private void readField(String name) throws IOException {
        switch (name) {
            case "dtype" -> declaredDtype = DType.named(json.scalar(name));
            case "shape" -> declared = readShape(json);
            case "data" -> measureData();
            case "region" -> region = json.scalar(name);
            case "offset" -> offset = DestinationReader.readBytes(json, name);
            default -> storedName = json.scalar(name);
        }
    }

    public static Shape readShape(JsonSource json) throws IOException {
        return Shape.of(json.scalars("shape").stream()
                .mapToLong(JsonTensorReader::length)
                .toArray());
    }

    public boolean hasData() {
        return data != null;
    }

    /** For a caller that reads the fields itself, once it has had the data measured. */
    public EncodedTensor finishAs(TensorType type) {
        declaredDtype = type.dtype();
        declared = type.shape();
        return finish();
    }

    static long length(String text) {
        try {
            return new BigDecimal(text).longValueExact();
        } catch (NumberFormatException | ArithmeticException e) {
            throw Problem.invalid("Its shape must list whole numbers, but has %s.", Problem.quote(text));
        }
    }

    public void measureData() throws IOException {
        data = json.place();
        measure(0);
    }

    private void measure(int level) throws IOException {
        if (json.token() == JsonToken.START_OBJECT) {
            throw Problem.invalid(
                    "Its data must be numbers in nested arrays, but holds an object. A complex number is [re, im]. %s",
                    AS_ARRAYS);
        }
        if (json.token() == JsonToken.VALUE_STRING) {
            requireWord();
        }
        if (json.token() != JsonToken.START_ARRAY) {
            nesting.numberAt(level);
            digits = digits == null ? null : digits.and(JsonNumbers.digitsOf(json));
            return;
        }
        long length = 0;
        for (; json.next() != JsonToken.END_ARRAY; length++) {
            measure(level + 1);
        }
        nesting.arrayAt(level, length);
    }

    /** This comes before the shape is judged, or encoded data would be blamed for having the wrong one. */
    private void requireWord() throws IOException {
        try {
            if (JsonNumbers.wordOf(json) == null) {
                throw Problem.invalid(
                        "Its data has the string %s, which is not a number. %s",
                        json.quoted(), adviceFor(json.parser.getText()));
            }
        } catch (StreamConstraintsException e) {
            throw Problem.invalid("Its data has a long string, which is not a number. %s", AS_NUMBERS);
        }
    }

    private static String adviceFor(String text) {
        if (NumberUtils.isCreatable(text) || text.startsWith("[")) {
            return "Write it without quotes.";
        }
        if (FLATTENED.matcher(text).matches()) {
            return "In PowerShell, give ConvertTo-Json a greater -Depth.";
        }
        return text.length() < MIN_ENCODED_LENGTH ? "Write a missing number as null." : AS_NUMBERS;
    }

    private TensorReference reference(String name) {
        if (data != null) {
            throw Problem.invalid("It has both 'data' and 'tensor'. Send the data, or name a stored tensor.");
        }
        return new TensorReference(NameRule.STORED.check("tensor", name), declaredDtype, declared);
    }

    private EncodedTensor finish() {
        DType dtype = Objects.requireNonNullElse(declaredDtype, DType.FLOAT64);
        JsonSource.Place place = data;
        if (place == null) {
            throw Problem.invalid("It has no field 'data'.");
        }
        Shape nested = nesting.shapeAs(dtype);
        Shape shape = declared == null ? nested : declared;
        if (!shape.equals(nested)
                && (shape.elementCount() != nested.elementCount()
                        || (nested.rank() > 1 && nested.elementCount() > 0))) {
            throw Problem.invalid(
                    "Its shape is %s, but its data has shape %s. Nest the data to match, or send it flat.",
                    shape, nested);
        }
        return new EncodedTensor(new TensorType(dtype, shape), digits, (settled, allocator) -> {
            MemorySegment target = allocator.allocate(new TensorType(settled, shape).sizeBytes());
            return place.read(source -> JsonNumbers.read(source, settled.realPart(), target));
        });
    }
}
