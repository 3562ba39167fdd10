package io.warpline.wire;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonToken;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;

/** Reads and writes the numbers of a tensor in JSON. One that its dtype cannot hold is refused, never wrapped or made infinite. */
final class JsonNumbers {
    private JsonNumbers() {}

    /** Reads every number under the current value, in order, as a real dtype. */
    static MemorySegment read(JsonSource json, DType dtype, MemorySegment target) throws IOException {
        long index = 0;
        int open = 0;
        for (JsonToken token = json.token(); ; token = json.next()) {
            if (token == JsonToken.START_ARRAY) {
                open++;
            } else if (token == JsonToken.END_ARRAY) {
                open--;
            } else if (dtype.isInexact()) {
                putReal(json, dtype, target, index++);
            } else {
                putInteger(json, dtype, target, index++);
            }
            if (open == 0) {
                return target;
            }
        }
    }

    /** Writes one number of a real dtype. */
    static void write(JsonGenerator json, MemorySegment data, DType dtype, long index) throws IOException {
        switch (dtype) {
            case BOOL -> json.writeBoolean(Elements.integer(data, dtype, index) != 0);
            case UINT64 -> json.writeNumber(Long.toUnsignedString(Elements.integer(data, dtype, index)));
            case FLOAT16, FLOAT32 -> json.writeNumber((float) Elements.real(data, dtype, index));
            case FLOAT64 -> json.writeNumber(Elements.real(data, dtype, index));
            default -> json.writeNumber(Elements.integer(data, dtype, index));
        }
    }

    private static void putReal(JsonSource json, DType dtype, MemorySegment target, long index) throws IOException {
        double value = switch (json.token()) {
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> json.parser.getDoubleValue();
            case VALUE_TRUE -> 1;
            case VALUE_FALSE -> 0;
            default ->
                switch (json.parser.getText()) {
                    case "NaN" -> Double.NaN;
                    case "Infinity" -> Double.POSITIVE_INFINITY;
                    case "-Infinity" -> Double.NEGATIVE_INFINITY;
                    default -> throw notANumber(json, index);
                };
        };
        Elements.put(target, dtype, index, value, 0);
        if (Double.isInfinite(Elements.real(target, dtype, index))
                && json.parser.getText().chars().anyMatch(Character::isDigit)) {
            throw doesNotFit(json, dtype, index);
        }
    }

    private static void putInteger(JsonSource json, DType dtype, MemorySegment target, long index) throws IOException {
        JsonToken token = json.token();
        if (token.isBoolean()) {
            Elements.putInteger(target, dtype, index, token == JsonToken.VALUE_TRUE ? 1 : 0);
            return;
        }
        if (!token.isNumeric()) {
            throw notANumber(json, index);
        }
        long bits;
        try {
            bits = dtype == DType.UINT64
                    ? unsignedBits(decimal(json))
                    : decimal(json).longValueExact();
        } catch (NumberFormatException | ArithmeticException e) {
            throw doesNotFit(json, dtype, index);
        }
        Elements.putInteger(target, dtype, index, bits);
        if (Elements.integer(target, dtype, index) != bits) {
            throw doesNotFit(json, dtype, index);
        }
    }

    private static BigDecimal decimal(JsonSource json) throws IOException {
        return new BigDecimal(
                json.parser.getTextCharacters(), json.parser.getTextOffset(), json.parser.getTextLength());
    }

    private static long unsignedBits(BigDecimal value) {
        BigDecimal span = BigDecimal.TWO.pow(Long.SIZE);
        if (value.signum() < 0 || value.compareTo(span) >= 0) {
            throw new ArithmeticException();
        }
        return (value.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) > 0 ? value.subtract(span) : value)
                .longValueExact();
    }

    private static Problem notANumber(JsonSource json, long index) throws IOException {
        return Problem.invalid(
                "Value %d of its data is %s, not a number. A floating-point tensor may also hold \"NaN\", \"Infinity\" and \"-Infinity\".",
                index, json.quoted());
    }

    private static Problem doesNotFit(JsonSource json, DType dtype, long index) throws IOException {
        return Problem.invalid(
                "Value %d of its data is %s, which %s cannot hold. Give it a dtype that can.",
                index, json.quoted(), dtype.label());
    }
}
