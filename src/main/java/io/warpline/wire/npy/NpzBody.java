package io.warpline.wire.npy;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.warpline.job.JobResult;
import io.warpline.wire.bytes.EncodedBody;
import io.warpline.wire.bytes.PiecesBody;
import io.warpline.wire.bytes.Segments;
import java.io.IOException;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.io.IOUtils;

/** Outputs as a .npz archive. A stored entry needs its checksum first, so these are deflated, at level 0. */
public final class NpzBody extends EncodedBody {
    private final JobResult result;
    private final ZipOutputStream archive = new ZipOutputStream(encoded);
    private PiecesBody entry = NpyFiles.bodyOf(List.of());
    private int entries;

    public NpzBody(JobResult result) {
        this.result = result;
        archive.setLevel(Deflater.NO_COMPRESSION);
    }

    @Override
    protected boolean step() throws IOException {
        if (entry.hasNext()) {
            archive.write(entry.next(Segments.COPY_BYTES).toArray(JAVA_BYTE));
        } else if (entries < result.outputs().size()) {
            archive.putNextEntry(new ZipEntry(result.names().get(entries) + ".npy"));
            entry = NpyFiles.bodyOf(List.of(result.outputs().get(entries++)));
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
