package io.warpline.store.sql;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.jboss.logging.Logger;

/** A file that holds room on the disk. Deleting takes a commit too, so without it a full disk could not be relieved. */
record Reserve(Path file) {
    private static final Logger LOG = Logger.getLogger(Reserve.class);
    private static final int SIZE_BYTES = 8 << 20;

    /** Returns whether that made room. */
    boolean spend() {
        try {
            return Files.deleteIfExists(file);
        } catch (IOException e) {
            return false;
        }
    }

    /** Does nothing until there is room for it and to spare. */
    void restore() {
        try {
            if ((Files.notExists(file) || Files.size(file) < SIZE_BYTES)
                    && Files.getFileStore(file.resolveSibling(".")).getUsableSpace() > 2L * SIZE_BYTES) {
                byte[] incompressible = new byte[SIZE_BYTES];
                new Random().nextBytes(incompressible);
                Files.write(file, incompressible);
            }
        } catch (IOException e) {
            LOG.debug("No room could be reserved", e);
        }
    }
}
