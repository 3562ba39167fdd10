package io.warpline.wire.record;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import com.fasterxml.jackson.core.JsonGenerator;
import io.warpline.wire.json.JsonSource;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import org.apache.avro.Schema;

/** Reads an Avro value as plain JSON, for a sink that copies it. A union is its branch, and bytes are base64. */
final class AvroJson {
    /** A name comes from the schema, so it could make a text far larger than its record unless it cost steps. */
    private static final int CHARACTERS_PER_STEP = 4;

    private final AvroCursor avro;
    private final JsonGenerator json;

    private AvroJson(AvroCursor avro, JsonGenerator json) {
        this.avro = avro;
        this.json = json;
    }

    static String read(AvroCursor avro, Schema schema) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = JsonSource.FACTORY.createGenerator(text)) {
            new AvroJson(avro, json).copy(schema, 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private void copy(Schema declared, int depth) throws IOException {
        Schema schema = avro.enter(declared, depth);
        switch (schema.getType()) {
            case RECORD -> {
                json.writeStartObject();
                for (Schema.Field field : schema.getFields()) {
                    json.writeFieldName(paidFor(field.name()));
                    copy(field.schema(), depth + 1);
                }
                json.writeEndObject();
            }
            case MAP -> {
                json.writeStartObject();
                for (long left = avro.nextBlock(); left > 0; left = avro.afterItem(left)) {
                    json.writeFieldName(avro.readString());
                    copy(schema.getValueType(), depth + 1);
                }
                json.writeEndObject();
            }
            case ARRAY -> {
                json.writeStartArray();
                for (long left = avro.nextBlock(); left > 0; left = avro.afterItem(left)) {
                    copy(schema.getElementType(), depth + 1);
                }
                json.writeEndArray();
            }
            case BYTES, FIXED -> {
                if (AvroSchemas.isDecimal(schema)) {
                    json.writeNumber(avro.readDecimal(schema));
                } else {
                    json.writeBinary(avro.readBytes(schema).toArray(JAVA_BYTE));
                }
            }
            case ENUM -> json.writeString(paidFor(avro.readSymbol(schema)));
            case STRING -> json.writeString(avro.readString());
            case BOOLEAN -> json.writeBoolean(avro.readBoolean());
            case INT, LONG -> json.writeNumber(avro.readInteger(schema));
            case FLOAT -> json.writeNumber(avro.readFloat());
            case DOUBLE -> json.writeNumber(avro.readDouble());
            case NULL, UNION -> json.writeNull();
        }
    }

    private String paidFor(String name) {
        avro.spend(name.length() / CHARACTERS_PER_STEP);
        return name;
    }
}
