package io.warpline.wire.npy;

import io.warpline.job.EncodedTensor;
import io.warpline.job.InputSink;
import io.warpline.problem.Problem;
import io.warpline.tensor.ByteSizes;
import io.warpline.wire.bytes.SegmentChannel;
import io.warpline.wire.bytes.Segments;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;

/** Reads a .npz archive. An entry is inflated only once its job has been admitted, and only as far as its header says. */
public final class NpzReader {
    /** The directory becomes objects on the heap, so an archive of a million entries must stop early. */
    private static final long MAX_DIRECTORY_BYTES = 1 << 20;

    private static final Pattern POSITIONAL = Pattern.compile("arr_(\\d{1,6})");

    private NpzReader() {}

    public static void readInputs(MemorySegment body, InputSink sink) {
        ZipFile archive = open(body);
        for (ZipArchiveEntry entry : Collections.list(archive.getEntries())) {
            String file = entry.getName().substring(entry.getName().lastIndexOf('/') + 1);
            // Archives made by hand have folders, and on macOS hidden files.
            if (file.isEmpty() || file.startsWith(".")) {
                continue;
            }
            String name = file.replaceFirst("\\.npy$", "");
            Matcher positional = POSITIONAL.matcher(name);
            sink.input(
                    positional.matches() ? sink.inputAt(Integer.parseInt(positional.group(1))) : name,
                    () -> describe(archive, entry));
        }
    }

    private static ZipFile open(MemorySegment body) {
        SegmentChannel channel = new SegmentChannel(body);
        channel.allow(MAX_DIRECTORY_BYTES);
        try {
            ZipFile archive = ZipFile.builder()
                    .setSeekableByteChannel(channel)
                    .setIgnoreLocalFileHeader(true)
                    .get();
            channel.allow(Long.MAX_VALUE);
            return archive;
        } catch (IOException | RuntimeException e) {
            throw channel.isSpent()
                    ? Problem.tooLarge(
                            "The archive's directory is larger than %s. Send one entry for each input.",
                            ByteSizes.describe(MAX_DIRECTORY_BYTES))
                    : Problem.malformed(
                            "The body is not a whole .npz archive. Write it with numpy.savez, and with curl send it with --data-binary.");
        }
    }

    private static EncodedTensor describe(ZipFile archive, ZipArchiveEntry entry) {
        if ((entry.getMethod() != ZipEntry.STORED && entry.getMethod() != ZipEntry.DEFLATED)
                || !archive.canReadEntryData(entry)) {
            throw Problem.malformed("Its entry must be stored or deflated, and not encrypted.");
        }
        MemorySegment start = read(archive, entry, in -> MemorySegment.ofArray(in.readNBytes(NpyHeader.MAX_BYTES)));
        int offset = NpyHeader.dataOffset(start);
        NpyHeader header = NpyHeader.parse(start, offset);
        header.requireData(entry.getSize() - offset);
        return new EncodedTensor(header.type(), null, (_, allocator) -> {
            MemorySegment data = allocator.allocate(header.type().sizeBytes());
            return header.toLittleEndian(read(archive, entry, in -> {
                CheckedInputStream checked = new CheckedInputStream(in, new CRC32());
                checked.skipNBytes(offset);
                if (Segments.fill(data, checked) < data.byteSize()
                        || checked.read() >= 0
                        || checked.getChecksum().getValue() != entry.getCrc()) {
                    throw new ZipException("Wrong length or checksum");
                }
                return data;
            }));
        });
    }

    private interface Reading {
        MemorySegment from(InputStream entry) throws IOException;
    }

    private static MemorySegment read(ZipFile archive, ZipArchiveEntry entry, Reading reading) {
        try (InputStream in = archive.getInputStream(entry)) {
            return reading.from(in);
        } catch (IOException | IllegalArgumentException e) {
            throw Problem.malformed(
                    "Its entry in the archive is damaged: it does not match its length or its checksum.");
        }
    }
}
