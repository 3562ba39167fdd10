package io.warpline.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Map;

/** An HTTP response. Its headers' names are in lower case. */
public final class Reply {
    public final int status;
    public final Map<String, String> headers;
    public final byte[] body;

    Reply(int status, Map<String, String> headers, byte[] body) {
        this.status = status;
        this.headers = headers;
        this.body = body;
    }

    public Reply ok() {
        return has(200);
    }

    public Reply has(int expectedStatus) {
        assertThat(status).as(this::text).isEqualTo(expectedStatus);
        return this;
    }

    public String text() {
        return new String(body, UTF_8);
    }

    public JsonNode json() {
        try {
            return new ObjectMapper().readTree(body);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The elements of a result in JSON, as text. */
    public String data() {
        return ok().json().at("/outputs/result/data").toString();
    }

    /** The elements of a result that is one .npy file. */
    public byte[] npyData() {
        return Arrays.copyOfRange(ok().body, 10 + Byte.toUnsignedInt(body[8]) + 256 * body[9], body.length);
    }

    public Reply assertProblem(int expectedStatus, String code, String words) {
        assertThat(status).as(this::text).isEqualTo(expectedStatus);
        assertThat(headers).containsEntry("content-type", "application/problem+json");
        assertThat(json().get("code").asText()).isEqualTo(code);
        assertThat(json().get("detail").asText()).contains(words);
        return this;
    }
}
