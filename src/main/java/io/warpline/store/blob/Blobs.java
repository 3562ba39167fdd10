package io.warpline.store.blob;

import io.warpline.problem.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.file.NoSuchFileException;
import java.util.List;

/**
 * Where payloads lie that are too large for the database. Their names are ours, never a client's. Every method blocks.
 *
 * <p>An {@link IOException} is an outage, unless it is {@link Refused} or says that the blob is missing.
 */
public interface Blobs extends AutoCloseable {
    /** What S3 takes in one request. */
    int MAX_DELETED_AT_ONCE = 1000;

    /** The trouble is with this very blob, so it is no use trying again. */
    final class Refused extends IOException {
        private static final long serialVersionUID = 1;

        public final Problem problem;

        Refused(Problem problem) {
            super(problem.detail());
            this.problem = problem;
        }
    }

    /** The pieces, back to back, are durable when it returns. */
    void write(String name, List<MemorySegment> pieces) throws IOException;

    /** Throws {@link NoSuchFileException} if there is none. */
    InputStream open(String name) throws IOException;

    /** They need not exist. One that can never be deleted is logged and left, so that it does not stop the sweeping of the others. */
    void delete(List<String> names) throws IOException;

    /** Throws unless a blob can be written. */
    void probe() throws IOException;

    @Override
    default void close() {}
}
