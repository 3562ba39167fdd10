package io.warpline.wire.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonToken;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;

/** Writes JSON again in UTF-8 and without white space. Numbers keep their digits. */
final class CompactJson {
    private CompactJson() {}

    /** Reads the current value. If it is an object, its own fields that {@code dropped} names are left out. */
    static byte[] of(JsonSource json, List<String> dropped) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator copy = JsonSource.FACTORY.createGenerator(bytes)) {
            int open = 0;
            for (JsonToken token = json.token(); ; token = json.next()) {
                if (open == 1
                        && token == JsonToken.FIELD_NAME
                        && dropped.stream().anyMatch(json.parser.currentName()::equalsIgnoreCase)) {
                    json.next();
                    json.skip();
                } else if (token.isNumeric()) {
                    copy.writeNumber(json.parser.getText());
                } else {
                    copy.copyCurrentEvent(json.parser);
                }
                open += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
                if (open == 0) {
                    break;
                }
            }
        }
        return bytes.toByteArray();
    }
}
