package io.warpline.wire.record;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Values in Avro's binary encoding: plain, with the stream's schema, or framed as Confluent does, with a registry's. */
final class AvroValues implements ValueReader {
    /** A zero, and the schema's id. */
    private static final int FRAME_BYTES = 1 + Integer.BYTES;

    private final @Nullable Schema schema;
    private final @Nullable SchemaRegistry registry;
    private final FieldTree root;

    private AvroValues(@Nullable Schema schema, @Nullable SchemaRegistry registry, FieldTree root) {
        this.schema = schema;
        this.registry = registry;
        this.root = root;
    }

    static AvroValues of(
            @Nullable String schemaText,
            @Nullable SchemaRegistry registry,
            List<InputLayout> inputs,
            List<String> copied) {
        FieldTree root = FieldTree.of(inputs, copied);
        if (schemaText == null) {
            if (registry == null) {
                throw Problem.invalid(
                        "An Avro source needs a 'schema', unless the operator has set WARPLINE_KAFKA_SCHEMA_REGISTRY.");
            }
            return new AvroValues(null, registry, root);
        }
        Schema schema = AvroSchemas.parse(List.of(schemaText));
        inputs.forEach(input -> requireTensor(schema, input));
        copied.forEach(pointer -> AvroSchemas.at(schema, pointer));
        return new AvroValues(schema, null, root);
    }

    @Override
    public void read(byte[] value, Found found) {
        AvroCursor avro = new AvroCursor(MemorySegment.ofArray(value));
        if (schema == null) {
            readAll(avro, registered(value, avro), found);
            return;
        }
        try {
            readAll(avro, schema, found);
        } catch (Problem problem) {
            throw isFramed(value)
                    ? Problem.of(
                            problem.code(),
                            "%s If it begins with a schema registry's id, leave 'schema' out of the source.",
                            problem.detail())
                    : problem;
        }
    }

    /** The schema tells the type of a lone number too. */
    @Override
    public @Nullable TensorType knownType(InputLayout input) {
        List<Schema> branches = schema == null ? List.of() : AvroSchemas.at(schema, input.field());
        DType lone = branches.size() == 1 && branches.getFirst().getType() != Schema.Type.ARRAY
                ? AvroSchemas.dtypeOf(branches.getFirst())
                : null;
        return lone == null ? input.fixedType() : input.typeOfLone(requireNonNullElse(input.dtype(), lone));
    }

    private static void requireTensor(Schema schema, InputLayout input) {
        try {
            List<Schema> branches = AvroSchemas.at(schema, input.field());
            if (branches.stream().anyMatch(branch -> AvroSchemas.dtypeOf(branch) != null)) {
                return;
            }
            if (branches.stream().noneMatch(AvroSchemas::isPacked)) {
                throw AvroSchemas.notNumbers(
                        branches.isEmpty() ? Schema.create(Schema.Type.NULL) : branches.getFirst());
            }
            input.requirePackable();
        } catch (Problem problem) {
            throw input.unreadable(problem);
        }
    }

    private static boolean isFramed(byte[] value) {
        return value.length >= FRAME_BYTES && value[0] == 0 && value[1] >= 0;
    }

    /** Reads the frame. */
    private Schema registered(byte[] value, AvroCursor avro) {
        if (!isFramed(value)) {
            throw Problem.malformed(
                    "The record does not begin with a zero byte and a schema's id. For plain Avro, give the source a 'schema'.");
        }
        avro.take(FRAME_BYTES);
        Schema named = requireNonNull(registry).schema(ByteBuffer.wrap(value).getInt(1));
        // Confluent's serializer writes a value that is only bytes without their length.
        return named.getType() == Schema.Type.BYTES && AvroSchemas.isPacked(named)
                ? Schema.createFixed("value", null, null, value.length - FRAME_BYTES)
                : named;
    }

    private void readAll(AvroCursor avro, Schema written, Found found) {
        visit(avro, written, root, 0, found);
        if (avro.remainingBytes() > 0) {
            throw Problem.malformed(
                    "%d bytes follow the Avro record, so it was written with another schema.", avro.remainingBytes());
        }
    }

    private static void visit(AvroCursor avro, Schema schema, @Nullable FieldTree field, int depth, Found found) {
        if (field == null) {
            walk(avro, schema, null, depth, found);
            return;
        }
        long start = avro.position();
        for (InputLayout input : field.inputs()) {
            avro.returnTo(start);
            try {
                found.put(input, AvroTensor.describe(avro, schema, input));
            } catch (Problem problem) {
                throw input.unreadable(problem);
            }
        }
        if (field.isCopied()) {
            avro.returnTo(start);
            found.putCopy(field, AvroJson.read(avro, schema));
        }
        if (field.hasChildren() || avro.position() == start) {
            avro.returnTo(start);
            walk(avro, schema, field, depth, found);
        }
    }

    /** Passes over a value, and visits whatever lies within it. */
    private static void walk(AvroCursor avro, Schema declared, @Nullable FieldTree field, int depth, Found found) {
        Schema schema = avro.enter(declared, depth);
        switch (schema.getType()) {
            case RECORD -> {
                for (Schema.Field inner : schema.getFields()) {
                    visit(avro, inner.schema(), field == null ? null : field.child(inner.name()), depth + 1, found);
                }
            }
            case MAP -> {
                for (long left = avro.nextBlock(); left > 0; left = avro.afterItem(left)) {
                    String key = avro.readString();
                    visit(avro, schema.getValueType(), field == null ? null : field.child(key), depth + 1, found);
                }
            }
            case ARRAY -> {
                long index = 0;
                for (long left = avro.nextBlock(); left > 0; left = avro.afterItem(left)) {
                    visit(avro, schema.getElementType(), field == null ? null : field.child(index++), depth + 1, found);
                }
            }
            case BYTES, FIXED, STRING -> avro.readBytes(schema);
            case ENUM -> avro.readSymbol(schema);
            case BOOLEAN -> avro.readBoolean();
            case INT, LONG -> avro.readInteger(schema);
            case FLOAT -> avro.readFloat();
            case DOUBLE -> avro.readDouble();
            case NULL, UNION -> {}
        }
    }
}
