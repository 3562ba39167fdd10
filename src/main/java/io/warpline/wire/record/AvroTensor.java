package io.warpline.wire.record;

import io.warpline.job.EncodedTensor;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import io.warpline.tensor.TensorType;
import io.warpline.wire.json.Nesting;
import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Reads an Avro value as a tensor: once for its shape and, when it is loaded, for its numbers. */
final class AvroTensor {
    private final AvroCursor avro;
    private final DType dtype;
    private final MemorySegment target;
    private long index;

    private AvroTensor(AvroCursor avro, DType dtype, MemorySegment target) {
        this.avro = avro;
        this.dtype = dtype;
        this.target = target;
    }

    static EncodedTensor describe(AvroCursor avro, Schema schema, InputLayout input) {
        long start = avro.position();
        Schema branch = avro.enter(schema, 0);
        if (AvroSchemas.isPacked(branch)) {
            return input.unpack(avro.readBytes(branch));
        }
        if (branch.getType() == Schema.Type.NULL) {
            throw Problem.invalid("It is null. Send a tensor, or NaN for one missing number.");
        }
        DType own = AvroSchemas.dtypeOf(schema);
        if (own == null) {
            throw AvroSchemas.notNumbers(branch);
        }
        Nesting nesting = new Nesting();
        measure(avro, branch, 0, nesting);
        MemorySegment data = avro.since(start);
        DType dtype = input.dtype() == null ? own : input.dtype();
        TensorType type = new TensorType(dtype, nesting.shapeAs(dtype));
        return input.fit(new EncodedTensor(type, null, (_, allocator) -> {
            MemorySegment target = allocator.allocate(type.sizeBytes());
            new AvroTensor(new AvroCursor(data), dtype.realPart(), target).read(schema);
            return target;
        }));
    }

    private static void measure(AvroCursor avro, Schema schema, int level, Nesting nesting) {
        switch (schema.getType()) {
            case ARRAY -> {
                measureArray(avro, schema.getElementType(), level, nesting);
                return;
            }
            case NULL -> {}
            case BOOLEAN -> avro.readBoolean();
            case INT, LONG -> avro.readInteger(schema);
            case FLOAT -> avro.readFloat();
            case DOUBLE -> avro.readDouble();
            default -> {
                if (!AvroSchemas.isDecimal(schema)) {
                    throw AvroSchemas.notNumbers(schema);
                }
                avro.readDecimal(schema);
            }
        }
        nesting.numberAt(level);
    }

    private static void measureArray(AvroCursor avro, Schema items, int level, Nesting nesting) {
        if (items.getType() == Schema.Type.NULL) {
            // They take no bytes, so a small record could ask for a large tensor.
            throw AvroSchemas.notNumbers(items);
        }
        DType plain = plainDtype(items);
        long length = 0;
        for (long count = avro.nextBlock(); count > 0; count = avro.nextBlock()) {
            length += count;
            if (plain != null) {
                avro.take(count * plain.sizeBytes());
                nesting.numberAt(level + 1);
                continue;
            }
            for (long item = 0; item < count; item++) {
                measure(avro, avro.enter(items, level + 1), level + 1, nesting);
            }
        }
        nesting.arrayAt(level, length);
    }

    /** Floats and doubles lie in an array just as they do in a tensor. */
    private static @Nullable DType plainDtype(Schema items) {
        return switch (items.getType()) {
            case FLOAT -> DType.FLOAT32;
            case DOUBLE -> DType.FLOAT64;
            default -> null;
        };
    }

    /** Reads a value that has been measured. */
    private void read(Schema declared) {
        Schema schema = avro.enter(declared, 0);
        switch (schema.getType()) {
            case ARRAY -> readArray(schema.getElementType());
            case NULL -> putReal(Double.NaN);
            case BOOLEAN -> putInteger(avro.readBoolean() ? 1 : 0);
            case INT, LONG -> putInteger(avro.readInteger(schema));
            case FLOAT -> putReal(avro.readFloat());
            case DOUBLE -> putReal(avro.readDouble());
            default -> putDecimal(avro.readDecimal(schema));
        }
    }

    private void readArray(Schema items) {
        for (long count = avro.nextBlock(); count > 0; count = avro.nextBlock()) {
            if (plainDtype(items) == dtype) {
                target.asSlice(index * dtype.sizeBytes()).copyFrom(avro.take(count * dtype.sizeBytes()));
                index += count;
                continue;
            }
            for (long item = 0; item < count; item++) {
                read(items);
            }
        }
    }

    private void putInteger(long value) {
        if (dtype.isInexact()) {
            putReal((double) value);
            return;
        }
        Elements.putInteger(target, dtype, index, value);
        if (Elements.integer(target, dtype, index) != value || (dtype == DType.UINT64 && value < 0)) {
            throw doesNotFit(value);
        }
        index++;
    }

    private void putReal(double value) {
        Elements.put(target, dtype, index, value, 0);
        double kept = Elements.real(target, dtype, index);
        // The greatest 64-bit integers round up to the first double that is beyond them.
        boolean fits = dtype.isInexact()
                ? Double.isFinite(kept) || !Double.isFinite(value)
                : kept == value && value < (dtype == DType.UINT64 ? 0x1p64 : 0x1p63);
        if (!fits) {
            throw doesNotFit(Double.isNaN(value) ? "missing" : value);
        }
        index++;
    }

    private void putDecimal(BigDecimal value) {
        if (dtype.isInexact()) {
            putReal(value.doubleValue());
            return;
        }
        try {
            putInteger(value.longValueExact());
        } catch (ArithmeticException e) {
            throw doesNotFit(value);
        }
    }

    private Problem doesNotFit(Object value) {
        return Problem.invalid(
                "Value %d of its data is %s, which %s cannot hold. Give it a dtype that can.",
                index, value, dtype.label());
    }
}
