package io.warpline.service.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.warpline.problem.Problem;
import io.warpline.store.StreamRows;
import io.warpline.stream.StreamDefinition;
import io.warpline.wire.json.StreamReader;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One version of a saved stream. */
public final class SavedStream {
    private final StreamRows.Row row;
    private final byte[] text;
    private final @Nullable StreamDefinition definition;
    private final @Nullable Problem damage;

    SavedStream(StreamRows.Row row, byte[] text) {
        this.row = row;
        this.text = text;
        this.damage = null;
        try {
            this.definition = StreamReader.read(text);
        } catch (Problem unreadable) {
            throw StreamRows.damaged(row, "this release cannot read it (" + unreadable.detail() + ")");
        }
    }

    SavedStream(StreamRows.Row row, Problem damage) {
        this.row = row;
        this.text = "{}".getBytes(UTF_8);
        this.definition = null;
        this.damage = damage;
    }

    public StreamRows.Key key() {
        return row.key();
    }

    public String version() {
        return row.version();
    }

    /** Throws a {@link Problem} if it is damaged. */
    public StreamDefinition definition() {
        if (definition == null) {
            throw requireNonNull(damage);
        }
        return definition;
    }

    public boolean isDamaged() {
        return definition == null;
    }

    /** An object without white space, which is empty if it is damaged. */
    public String json() {
        return new String(text, UTF_8);
    }

    StreamRows.Row row() {
        return row;
    }

    boolean hasDocument(byte[] document) {
        return Arrays.equals(text, document);
    }
}
