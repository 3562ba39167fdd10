package io.warpline.wire;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.io.IOException;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.io.IOUtils;

/** Outputs as a .npz archive. A stored entry needs its checksum first, so these are deflated, at level 0. */
final class NpzBody extends EncodedBody {
    private final JobResult result;
    private final ZipOutputStream archive = new ZipOutputStream(encoded);
    private PiecesBody entry = PiecesBody.ofNpy(List.of());
    private int entries;

    NpzBody(JobResult result) {
        this.result = result;
        archive.setLevel(Deflater.NO_COMPRESSION);
    }

    @Override
    boolean step() throws IOException {
        if (entry.hasNext()) {
            archive.write(entry.next(Segments.COPY_BYTES).toArray(JAVA_BYTE));
        } else if (entries < result.outputs().size()) {
            archive.putNextEntry(new ZipEntry(result.names().get(entries) + ".npy"));
            entry = PiecesBody.ofNpy(List.of(result.outputs().get(entries++)));
        } else {
            archive.finish();
            return false;
        }
        return true;
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(archive);
    }
}
