package io.warpline.wire.record;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.warpline.problem.Causes;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.apache.avro.LogicalTypes;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Parses Avro's schemas, and says what their fields can hold. */
final class AvroSchemas {
    /** The library follows a chain of them by recursion, in time that grows with the square of its length. */
    static final int MAX_RECORD_TYPES = 500;

    /** As the library reads JSON. */
    private static final JsonFactory JSON =
            new JsonFactoryBuilder().enable(JsonReadFeature.ALLOW_JAVA_COMMENTS).build();

    private AvroSchemas() {}

    /** The last of the texts is the schema. Those before it define the types that it names. */
    static Schema parse(List<String> texts) {
        // Reading needs neither valid names nor valid defaults, and registries hold schemas that lack them.
        Schema.Parser parser = new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
        try {
            if (countRecordTypes(texts) <= MAX_RECORD_TYPES) {
                texts.subList(0, texts.size() - 1).forEach(parser::parse);
                return parser.parse(texts.getLast());
            }
        } catch (IOException | RuntimeException e) {
            throw Problem.invalid("The Avro schema is not valid: %s.", Problem.quote(Causes.reasonOf(e)));
        }
        throw Problem.invalid("An Avro schema may define up to %d types of record.", MAX_RECORD_TYPES);
    }

    /** What the field at {@code pointer} may be, with unions taken apart and without null. The field must exist. */
    static List<Schema> at(Schema root, String pointer) {
        List<Schema> schemas = List.of(root);
        for (JsonPointer rest = JsonPointer.compile(pointer); !rest.matches(); rest = rest.tail()) {
            List<Schema> inner = new ArrayList<>();
            for (Schema schema : branches(schemas)) {
                Schema child = child(schema, rest);
                if (child != null) {
                    inner.add(child);
                }
            }
            if (inner.isEmpty()) {
                throw Problem.invalid(
                        "The Avro schema has no field %s: it lacks %s.",
                        Problem.quote(pointer), Problem.quote(rest.getMatchingProperty()));
            }
            schemas = inner;
        }
        return branches(schemas);
    }

    /** The dtype that holds every number that the schema allows, through arrays and unions. Null if it allows none. */
    static @Nullable DType dtypeOf(Schema schema) {
        return switch (schema.getType()) {
            case BOOLEAN -> DType.BOOL;
            case INT -> DType.INT32;
            case LONG -> DType.INT64;
            case FLOAT -> DType.FLOAT32;
            case DOUBLE -> DType.FLOAT64;
            case BYTES, FIXED -> isDecimal(schema) ? DType.FLOAT64 : null;
            case ARRAY -> dtypeOf(schema.getElementType());
            case UNION -> {
                DType joint = null;
                for (Schema branch : schema.getTypes()) {
                    DType dtype = dtypeOf(branch);
                    joint = joint == null ? dtype : dtype == null ? joint : joint.promote(dtype);
                }
                yield joint;
            }
            case NULL, STRING, ENUM, RECORD, MAP -> null;
        };
    }

    static boolean isDecimal(Schema schema) {
        return schema.getLogicalType() instanceof LogicalTypes.Decimal;
    }

    static boolean isPacked(Schema schema) {
        return (schema.getType() == Schema.Type.BYTES || schema.getType() == Schema.Type.FIXED) && !isDecimal(schema);
    }

    static Problem notNumbers(Schema schema) {
        return Problem.invalid(
                "It must be numbers in nested arrays, or packed bytes, but has the Avro type %s.", describe(schema));
    }

    private static int countRecordTypes(List<String> texts) throws IOException {
        int count = 0;
        for (String text : texts) {
            try (JsonParser json = JSON.createParser(text)) {
                for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
                    count += token == JsonToken.START_ARRAY && "fields".equals(json.currentName()) ? 1 : 0;
                }
            }
        }
        return count;
    }

    private static String describe(Schema schema) {
        return schema.getType() == Schema.Type.ARRAY
                ? "array of " + schema.getElementType().getType().getName()
                : schema.getType().getName();
    }

    private static @Nullable Schema child(Schema schema, JsonPointer step) {
        return switch (schema.getType()) {
            case RECORD -> {
                Schema.Field field = schema.getField(step.getMatchingProperty());
                yield field == null ? null : field.schema();
            }
            case MAP -> schema.getValueType();
            case ARRAY -> step.mayMatchElement() ? schema.getElementType() : null;
            default -> null;
        };
    }

    /** Each once, or a recursive schema could double them at every step. */
    private static List<Schema> branches(List<Schema> schemas) {
        Set<Schema> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        return schemas.stream()
                .flatMap(schema -> (schema.isUnion() ? schema.getTypes() : List.of(schema)).stream())
                .filter(schema -> schema.getType() != Schema.Type.NULL && seen.add(schema))
                .toList();
    }
}
