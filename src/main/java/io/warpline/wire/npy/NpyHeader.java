package io.warpline.wire.npy;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import io.warpline.wire.bytes.Segments;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The header of a .npy file: a magic string, a version, a length, and a Python dict of that length. */
record NpyHeader(TensorType type, boolean bigEndian) {
    static final MemorySegment MAGIC = MemorySegment.ofArray("\u0093NUMPY".getBytes(ISO_8859_1));

    /** NumPy's own limit. */
    static final int MAX_TEXT_BYTES = 10_000;

    static final int MAX_BYTES = 12 + MAX_TEXT_BYTES;

    private static final int MAX_CACHED_HEADERS = 1024;
    private static final int ALIGNMENT = 64;
    private static final int VERSION_1_PREFIX_BYTES = 10;

    private static final Pattern FIELD = Pattern.compile(
            "\\s*+['\"](\\w++)['\"]\\s*+:\\s*+(?:['\"]([^'\"]*+)['\"]|(True|False|\\([^()]*+\\)))\\s*+(?:,|$)\\s*+");
    private static final Pattern RECORD_DTYPE = Pattern.compile("descr['\"]\\s*+:\\s*+\\[");
    private static final Pattern SHAPE = Pattern.compile("\\((?:\\s*+\\d{1,18}+L?\\s*+(?:,|(?=\\))))*+\\s*+\\)");
    private static final Pattern LENGTH = Pattern.compile("\\d+");

    // A stream of jobs repeats a few headers, so neither direction handles their text twice.
    private static final LoadingCache<String, NpyHeader> PARSED = Caffeine.newBuilder()
            .maximumSize(MAX_CACHED_HEADERS)
            .executor(Runnable::run)
            .build(NpyHeader::parseText);
    private static final LoadingCache<TensorType, MemorySegment> WRITTEN = Caffeine.newBuilder()
            .maximumSize(MAX_CACHED_HEADERS)
            .executor(Runnable::run)
            .build(NpyHeader::format);

    /** Where the elements begin in {@code file}. */
    static int dataOffset(MemorySegment file) {
        if (!Segments.startsWith(file, MAGIC)) {
            throw Problem.malformed("It does not begin as a .npy file does. Write it with numpy.save.");
        }
        requireBytes(file, VERSION_1_PREFIX_BYTES + 2);
        int version = file.get(JAVA_BYTE, 6);
        if (version < 1 || version > 3) {
            throw Problem.malformed("It has .npy version %d, and versions 1 to 3 are read.", version);
        }
        long textBytes = Elements.integer(file.asSlice(8), version == 1 ? DType.UINT16 : DType.UINT32, 0);
        if (textBytes > MAX_TEXT_BYTES) {
            throw Problem.malformed(
                    "Its header claims %d bytes, and the limit is %d. With curl, send files with --data-binary.",
                    textBytes, MAX_TEXT_BYTES);
        }
        int offset = prefixBytes(file) + (int) textBytes;
        requireBytes(file, offset);
        return offset;
    }

    static NpyHeader parse(MemorySegment file, int dataOffset) {
        int prefix = prefixBytes(file);
        return PARSED.get(new String(file.asSlice(prefix, dataOffset - prefix).toArray(JAVA_BYTE), ISO_8859_1));
    }

    /** The header for a tensor as the service holds it. */
    static MemorySegment of(TensorType type) {
        return WRITTEN.get(type);
    }

    /** Makes the elements that followed this header little-endian, in place. */
    MemorySegment toLittleEndian(MemorySegment data) {
        return bigEndian ? BigEndian.toLittle(type.dtype(), data, data) : data;
    }

    /** Checks that {@code availableBytes} after this header hold all its elements. */
    void requireData(long availableBytes) {
        if (availableBytes < type.sizeBytes()) {
            throw Problem.malformed(
                    "It is cut short: %s of shape %s takes %d bytes, but %d follow the header. With curl, send files with --data-binary.",
                    type.dtype().label(), type.shape(), type.sizeBytes(), availableBytes);
        }
    }

    private static int prefixBytes(MemorySegment file) {
        return file.get(JAVA_BYTE, 6) == 1 ? VERSION_1_PREFIX_BYTES : VERSION_1_PREFIX_BYTES + 2;
    }

    private static void requireBytes(MemorySegment file, int count) {
        if (file.byteSize() < count) {
            throw Problem.malformed("It ends inside its .npy header. With curl, send files with --data-binary.");
        }
    }

    private static NpyHeader parseText(String header) {
        String text = header.strip();
        if (RECORD_DTYPE.matcher(text).find()) {
            throw Problem.invalid("It is a structured array. Send one of its fields.");
        }
        Map<String, String> fields = fieldsOf(text);
        String descr = fields.getOrDefault("descr", "");
        String order = fields.getOrDefault("fortran_order", "");
        String lengths = fields.getOrDefault("shape", "");
        if (fields.size() != 3
                || descr.isEmpty()
                || !order.matches("True|False")
                || !SHAPE.matcher(lengths).matches()) {
            throw Problem.malformed(
                    "Its .npy header, %s, is not a dict of descr, fortran_order and a shape of lengths from 0 up.",
                    Problem.quote(text));
        }
        DType dtype = DType.lookUp(descr)
                .orElseThrow(() -> Problem.invalid(
                        "Its dtype, %s, is not supported. Convert it with astype to one of: %s.",
                        Problem.quote(descr), String.join(", ", DType.LABELS)));
        Shape shape = Shape.of(LENGTH.matcher(lengths)
                .results()
                .mapToLong(length -> Long.parseLong(length.group()))
                .toArray());
        return new NpyHeader(
                new TensorType(dtype, shape, order.equals("True") && shape.rank() > 1), descr.startsWith(">"));
    }

    /** The entries of a flat dict, or none if the text is anything else. */
    private static Map<String, String> fieldsOf(String text) {
        if (!text.startsWith("{") || !text.endsWith("}")) {
            return Map.of();
        }
        Map<String, String> fields = new HashMap<>();
        Matcher field = FIELD.matcher(text);
        for (int at = 1; at < text.length() - 1; at = field.end()) {
            if (!field.region(at, text.length() - 1).lookingAt()) {
                return Map.of();
            }
            fields.put(field.group(1), field.group(2) != null ? field.group(2) : field.group(3));
        }
        return fields;
    }

    private static MemorySegment format(TensorType type) {
        String dict = "{'descr': '" + (type.dtype().sizeBytes() == 1 ? "|" : "<") + codeOf(type.dtype())
                + "', 'fortran_order': " + (type.columnMajor() ? "True" : "False") + ", 'shape': " + type.shape()
                + ", }";
        String text = dict + " ".repeat(Math.floorMod(-(VERSION_1_PREFIX_BYTES + dict.length() + 1), ALIGNMENT)) + "\n";
        return MemorySegment.ofArray(ByteBuffer.allocate(VERSION_1_PREFIX_BYTES + text.length())
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(MAGIC.asByteBuffer())
                .put(new byte[] {1, 0})
                .putShort((short) text.length())
                .put(text.getBytes(US_ASCII))
                .array());
    }

    private static String codeOf(DType dtype) {
        char kind = switch (dtype.kind()) {
            case BOOL -> 'b';
            case SIGNED -> 'i';
            case UNSIGNED -> 'u';
            case FLOAT -> 'f';
            case COMPLEX -> 'c';
        };
        return kind + Integer.toString(dtype.sizeBytes());
    }
}
