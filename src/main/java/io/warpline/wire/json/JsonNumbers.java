package io.warpline.wire.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Digits;
import io.warpline.tensor.Elements;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads and writes the numbers of a tensor in JSON. One that its dtype cannot hold is refused, never wrapped or made infinite. */
public final class JsonNumbers {
    /** As JavaScript, Python, R, Julia and MATLAB's JSONLab write them, in lower case. */
    private static final Map<String, Double> WORDS = Map.ofEntries(
            Map.entry("nan", Double.NaN),
            Map.entry("-nan", Double.NaN),
            Map.entry("na", Double.NaN),
            Map.entry("_nan_", Double.NaN),
            Map.entry("inf", Double.POSITIVE_INFINITY),
            Map.entry("+inf", Double.POSITIVE_INFINITY),
            Map.entry("infinity", Double.POSITIVE_INFINITY),
            Map.entry("+infinity", Double.POSITIVE_INFINITY),
            Map.entry("_inf_", Double.POSITIVE_INFINITY),
            Map.entry("-inf", Double.NEGATIVE_INFINITY),
            Map.entry("-infinity", Double.NEGATIVE_INFINITY),
            Map.entry("-_inf_", Double.NEGATIVE_INFINITY));

    private static final int MAX_WORD_LENGTH = "+infinity".length();

    /** Any whole number with this many characters fits a long. */
    private static final int LONG_DIGITS = 18;

    private JsonNumbers() {}

    /** The number that the current string stands for, if it is a word for a missing or an infinite one. */
    static @Nullable Double wordOf(JsonSource json) throws IOException {
        String text = json.parser.getText();
        return text.length() > MAX_WORD_LENGTH ? null : WORDS.get(Names.lower(text));
    }

    /** Of the current value, which is not an array. */
    static Digits digitsOf(JsonSource json) throws IOException {
        if (json.token() != JsonToken.VALUE_NUMBER_INT) {
            return json.token().isBoolean() ? Digits.TRUTH_VALUES : Digits.FRACTIONAL;
        }
        return json.parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER
                ? Digits.of(json.parser.getBigIntegerValue())
                : Digits.of(json.parser.getLongValue());
    }

    /** Reads every number under the current value, in order, as a real dtype. Its strings must have passed {@link #wordOf}. */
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
    public static void write(JsonGenerator json, MemorySegment data, DType dtype, long index) throws IOException {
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
            case VALUE_NULL -> Double.NaN;
            default -> requireNonNull(wordOf(json));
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
            throw Problem.invalid(
                    "Value %d of its data is %s, a missing or infinite number, which %s cannot hold. Give it a floating-point dtype.",
                    index, json.quoted(), dtype.label());
        }
        long bits;
        try {
            if (dtype == DType.UINT64) {
                bits = unsignedBits(decimal(json));
            } else if (token == JsonToken.VALUE_NUMBER_INT && json.parser.getTextLength() <= LONG_DIGITS) {
                bits = json.parser.getLongValue();
            } else {
                bits = decimal(json).longValueExact();
            }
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

    private static Problem doesNotFit(JsonSource json, DType dtype, long index) throws IOException {
        return Problem.invalid(
                "Value %d of its data is %s, which %s cannot hold. Give it a dtype that can.",
                index, json.quoted(), dtype.label());
    }
}
