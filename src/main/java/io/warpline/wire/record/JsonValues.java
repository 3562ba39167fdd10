package io.warpline.wire.record;

import com.fasterxml.jackson.core.JsonToken;
import io.warpline.job.EncodedTensor;
import io.warpline.problem.Problem;
import io.warpline.wire.json.JsonSource;
import io.warpline.wire.json.JsonTensorReader;
import io.warpline.wire.json.RecordJson;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Base64;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Values in JSON. One pass measures the inputs and skips the rest; an input's numbers are read when it is loaded. */
final class JsonValues implements ValueReader {
    private final FieldTree root;

    JsonValues(FieldTree root) {
        this.root = root;
    }

    @Override
    public void read(byte[] value, Found found) {
        RecordJson.read(value, json -> {
            visit(json, root, found);
            return found;
        });
    }

    private static void visit(JsonSource json, @Nullable FieldTree field, Found found) throws IOException {
        if (field == null) {
            json.skip();
            return;
        }
        JsonSource.Place start = field.isCopied() ? json.place() : null;
        List<InputLayout> inputs = field.inputs();
        if (inputs.size() == 1 && !field.hasChildren()) {
            found.put(inputs.getFirst(), describe(json, inputs.getFirst()));
        } else {
            for (InputLayout input : inputs) {
                found.put(input, json.place().read(again -> describe(again, input)));
            }
            visitChildren(json, field, found);
        }
        if (start != null) {
            found.putCopy(field, RecordJson.textFrom(start, json));
        }
    }

    private static void visitChildren(JsonSource json, FieldTree field, Found found) throws IOException {
        if (json.token() == JsonToken.START_OBJECT) {
            json.forEachField("A field", name -> visit(json, field.child(name), found));
        } else if (json.token() == JsonToken.START_ARRAY) {
            long[] index = {0};
            json.forEachElement("A field", () -> visit(json, field.child(index[0]++), found));
        }
    }

    private static EncodedTensor describe(JsonSource json, InputLayout input) throws IOException {
        try {
            String text = RecordJson.otherString(json);
            return text == null
                    ? input.fit(JsonTensorReader.describeWritten(json, input.dtype()))
                    : unpack(text, input);
        } catch (Problem problem) {
            throw input.unreadable(problem);
        }
    }

    private static EncodedTensor unpack(String text, InputLayout input) {
        if (input.dtype() == null) {
            throw Problem.invalid(
                    "It is the string %s. Write numbers without quotes or, if this is base64, give the input a 'dtype'.",
                    Problem.quote(text));
        }
        // Some encoders break their lines.
        String letters = text.indexOf('\n') < 0 ? text : StringUtils.deleteWhitespace(text);
        boolean isUrlSafe = letters.indexOf('-') >= 0 || letters.indexOf('_') >= 0;
        byte[] bytes;
        try {
            bytes = (isUrlSafe ? Base64.getUrlDecoder() : Base64.getDecoder()).decode(letters);
        } catch (IllegalArgumentException e) {
            throw Problem.malformed(
                    "It is the string %s, which is not base64. Write numbers without quotes.", Problem.quote(text));
        }
        return input.unpack(MemorySegment.ofArray(bytes));
    }
}
