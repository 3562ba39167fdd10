package io.warpline.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.tensor.DType;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Writes request bodies without the code under test. */
public final class Bodies {
    private Bodies() {}

    public static byte[] npyHeader(int version, String dict) {
        ByteBuffer header =
                ByteBuffer.allocate((version == 1 ? 11 : 13) + dict.length()).order(ByteOrder.LITTLE_ENDIAN);
        header.put("\u0093NUMPY".getBytes(ISO_8859_1)).put((byte) version).put((byte) 0);
        if (version == 1) {
            header.putShort((short) (dict.length() + 1));
        } else {
            header.putInt(dict.length() + 1);
        }
        return header.put((dict + "\n").getBytes(ISO_8859_1)).array();
    }

    public static String npyDict(TensorType type, char byteOrder) {
        char kind =
                "biufc".charAt(List.of(DType.Kind.values()).indexOf(type.dtype().kind()));
        return "{'descr': '%c%c%d', 'fortran_order': %s, 'shape': %s, }"
                .formatted(
                        byteOrder, kind, type.dtype().sizeBytes(), type.columnMajor() ? "True" : "False", type.shape());
    }

    public static byte[] npyHeader(TensorType type) {
        return npyHeader(1, npyDict(type, '<'));
    }

    public static byte[] npy(Tensor... tensors) {
        return join(Stream.of(tensors)
                .map(tensor -> join(npyHeader(tensor.type()), Tensors.bytes(tensor)))
                .toArray(byte[][]::new));
    }

    public static byte[] zip(Map<String, byte[]> entries) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream archive = new ZipOutputStream(bytes)) {
            for (Map.Entry<String, byte[]> entry : new TreeMap<>(entries).entrySet()) {
                archive.putNextEntry(new ZipEntry(entry.getKey()));
                archive.write(entry.getValue());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    public static final String FORM = "multipart/form-data; boundary=edge";

    public static byte[] form(Map<String, byte[]> parts) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new TreeMap<>(parts)
                .forEach((name, content) -> bytes.writeBytes(join(
                        text("--edge\r\nContent-Disposition: form-data; filename=\"f; name=x\"; name=\"" + name
                                + "\"\r\n\r\n"),
                        content,
                        text("\r\n"))));
        return join(bytes.toByteArray(), text("--edge--\r\n"));
    }

    /** JSON with single quotes, to spare the escapes. */
    public static byte[] json(String text) {
        return text(text.replace('\'', '"'));
    }

    public static byte[] text(String text) {
        return text.getBytes(UTF_8);
    }

    public static byte[] gzip(byte[] content) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (GZIPOutputStream gzip = new GZIPOutputStream(bytes)) {
            gzip.write(content);
        }
        return bytes.toByteArray();
    }

    /** Members of a mebibyte each, back to back. */
    public static byte[] zerosInGzip(int mebibytes) throws IOException {
        return join(Collections.nCopies(mebibytes, gzip(new byte[1 << 20])).toArray(byte[][]::new));
    }

    public static byte[] join(byte[]... parts) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Stream.of(parts).forEach(bytes::writeBytes);
        return bytes.toByteArray();
    }
}
