package io.warpline.store;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Where payloads lie that are too large for the database. Their names are ours, never a client's. Every method blocks. */
interface Blobs extends AutoCloseable {
    /** The pieces, back to back, are durable when it returns. */
    void write(String name, List<MemorySegment> pieces) throws IOException;

    /** Throws {@link NoSuchFileException} if there is none. */
    InputStream open(String name) throws IOException;

    /** It need not exist. */
    void delete(String name) throws IOException;

    @Override
    default void close() {}
}
