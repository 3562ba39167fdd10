package io.warpline.wire.bytes;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;

/** A body that an encoder writes in small steps. */
public abstract class EncodedBody implements ResultBody {
    private static final int PIECE_BYTES = 32 << 10;

    protected final ByteArrayOutputStream encoded = new ByteArrayOutputStream();
    private boolean more = true;

    /** Writes a little more to {@link #encoded}. Returns false once everything is written and flushed. */
    protected abstract boolean step() throws IOException;

    @Override
    public final boolean hasNext() {
        return more;
    }

    @Override
    public final MemorySegment next() {
        encoded.reset();
        try {
            while (more && encoded.size() < PIECE_BYTES) {
                more = step();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return MemorySegment.ofArray(encoded.toByteArray());
    }
}
