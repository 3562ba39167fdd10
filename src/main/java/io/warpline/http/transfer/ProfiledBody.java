package io.warpline.http.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.wire.bytes.PiecesBody;
import io.warpline.wire.bytes.ResultBody;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** A JSON object with the field {@code profile} put before its own. */
public final class ProfiledBody implements ResultBody {
    private final ResultBody opening;
    private final ResultBody object;
    private boolean hasBegunObject;

    /** {@code profile} ends in a newline. {@code object} has at least one field, and its first piece begins with its brace. */
    public ProfiledBody(MemorySegment profile, ResultBody object) {
        this.opening =
                new PiecesBody(List.of(text("{\"profile\":"), profile.asSlice(0, profile.byteSize() - 1), text(",")));
        this.object = object;
    }

    @Override
    public boolean hasNext() {
        return object.hasNext();
    }

    @Override
    public MemorySegment next() {
        if (opening.hasNext()) {
            return opening.next();
        }
        MemorySegment piece = object.next().asSlice(hasBegunObject ? 0 : 1);
        hasBegunObject = true;
        return piece;
    }

    @Override
    public void close() {
        object.close();
    }

    private static MemorySegment text(String text) {
        return MemorySegment.ofArray(text.getBytes(UTF_8));
    }
}
