package io.warpline.store;

import io.warpline.problem.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * Where payloads lie that are too large for the database. Their names are ours, never a client's. Every method blocks.
 *
 * <p>An {@link IOException} is an outage, unless it is {@link Refused} or says that the blob is missing.
 */
interface Blobs extends AutoCloseable {
    /** The trouble is with this very blob, so it is no use trying again. */
    final class Refused extends IOException {
        private static final long serialVersionUID = 1;

        final Problem problem;

        Refused(Problem problem) {
            super(problem.detail());
            this.problem = problem;
        }
    }

    /** The pieces, back to back, are durable when it returns. */
    void write(String name, List<MemorySegment> pieces) throws IOException;

    /** Throws {@link NoSuchFileException} if there is none. */
    InputStream open(String name) throws IOException;

    /** It need not exist. */
    void delete(String name) throws IOException;

    @Override
    default void close() {}
}
