package io.warpline.wire.record;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.problem.Problem;
import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/**
 * A place in Avro's binary encoding. The library's readers build objects, as many as a record claims to have. This one
 * builds none, can go back, and checks each length against the bytes that are left.
 */
final class AvroCursor {
    /** Of records, arrays and maps within each other. */
    static final int MAX_DEPTH = 200;

    /** A null or an empty record takes no bytes, so the values that a record holds need a limit of their own. */
    private static final long STEPS_PER_BYTE = 64;

    private static final long SPARE_STEPS = 1 << 16;
    private static final int MAX_DECIMAL_BYTES = 64;

    private final MemorySegment bytes;
    private long position;
    private long stepsLeft;

    AvroCursor(MemorySegment bytes) {
        this.bytes = bytes;
        this.stepsLeft = SPARE_STEPS + STEPS_PER_BYTE * bytes.byteSize();
    }

    long position() {
        return position;
    }

    void returnTo(long earlier) {
        position = earlier;
    }

    MemorySegment since(long earlier) {
        return bytes.asSlice(earlier, position - earlier);
    }

    long remainingBytes() {
        return bytes.byteSize() - position;
    }

    void spend(long steps) {
        requireSteps(steps);
        stepsLeft -= steps;
    }

    /** Begins a value, and returns its schema, or the branch of a union that it takes. */
    Schema enter(Schema schema, int depth) {
        spend(1);
        if (depth > MAX_DEPTH) {
            throw Problem.malformed("The Avro record is nested more than %d deep.", MAX_DEPTH);
        }
        return schema.isUnion() ? choose(schema.getTypes(), "a union's branch") : schema;
    }

    /** How many items the next block of an array or a map has. None ends it. */
    long nextBlock() {
        long count = readLong();
        if (count < 0) {
            // The block's size in bytes follows.
            readLong();
            count = -Math.max(count, -Long.MAX_VALUE);
        }
        requireSteps(count);
        return count;
    }

    /** How many items are known to follow, after one of the {@code left} in a block has been read. */
    long afterItem(long left) {
        return left > 1 ? left - 1 : nextBlock();
    }

    boolean readBoolean() {
        byte value = bytes.get(JAVA_BYTE, advance(1));
        if (value != 0 && value != 1) {
            throw doesNotFit(value + " for a boolean");
        }
        return value == 1;
    }

    /** Reads an int or a long. */
    long readInteger(Schema schema) {
        long value = readLong();
        if (schema.getType() == Schema.Type.INT && value != (int) value) {
            throw doesNotFit(value + " for an int");
        }
        return value;
    }

    float readFloat() {
        return bytes.get(JAVA_FLOAT_UNALIGNED, advance(Float.BYTES));
    }

    double readDouble() {
        return bytes.get(JAVA_DOUBLE_UNALIGNED, advance(Double.BYTES));
    }

    String readSymbol(Schema schema) {
        return choose(schema.getEnumSymbols(), "an enum's symbol");
    }

    String readString() {
        return new String(take(readLong()).toArray(JAVA_BYTE), UTF_8);
    }

    /** Reads bytes, a fixed or a string. */
    MemorySegment readBytes(Schema schema) {
        return take(schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : readLong());
    }

    BigDecimal readDecimal(Schema schema) {
        MemorySegment digits = readBytes(schema);
        if (digits.byteSize() == 0 || digits.byteSize() > MAX_DECIMAL_BYTES) {
            throw Problem.invalid(
                    "A decimal may have 1 to %d bytes, but one has %d.", MAX_DECIMAL_BYTES, digits.byteSize());
        }
        return new BigDecimal(
                new BigInteger(digits.toArray(JAVA_BYTE)), ((LogicalTypes.Decimal) schema.getLogicalType()).getScale());
    }

    MemorySegment take(long sizeBytes) {
        return bytes.asSlice(advance(sizeBytes), sizeBytes);
    }

    private void requireSteps(long steps) {
        if (steps > stepsLeft) {
            throw Problem.malformed("The Avro record claims far more values than its size allows.");
        }
    }

    private <T> T choose(List<T> choices, String what) {
        long index = readLong();
        if (index < 0 || index >= choices.size()) {
            throw doesNotFit(index + " for " + what);
        }
        return choices.get((int) index);
    }

    private long readLong() {
        long zigzag = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            byte next = bytes.get(JAVA_BYTE, advance(1));
            if (shift == Long.SIZE - 1 && next > 1) {
                break;
            }
            zigzag |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return (zigzag >>> 1) ^ -(zigzag & 1);
            }
        }
        throw doesNotFit("a number of more than 64 bits");
    }

    /** Returns the position before. */
    private long advance(long sizeBytes) {
        if (sizeBytes < 0) {
            throw doesNotFit(sizeBytes + " for a length");
        }
        if (sizeBytes > remainingBytes()) {
            throw Problem.malformed("The Avro record ends too soon: it is cut short, or has another schema.");
        }
        position += sizeBytes;
        return position - sizeBytes;
    }

    private Problem doesNotFit(String found) {
        return Problem.malformed("The Avro record does not fit its schema: before byte %d it has %s.", position, found);
    }
}
