package io.warpline.wire.npy;

import io.warpline.job.EncodedTensor;
import io.warpline.job.InputSink;
import io.warpline.problem.Problem;
import io.warpline.wire.bytes.Segments;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** Reads .npy files that lie in memory. Their elements stay where they are. */
public final class NpyReader {
    private MemorySegment rest;

    public NpyReader(MemorySegment files) {
        this.rest = files;
    }

    /** Reads one file for each input, back to back. */
    public static void readInputs(MemorySegment body, InputSink sink) {
        NpyReader reader = new NpyReader(body);
        for (int position = 0; reader.rest.byteSize() > 0; position++) {
            if (position > 0 && !Segments.startsWith(reader.rest, NpyHeader.MAGIC)) {
                throw Problem.malformed(
                        "After .npy file %d of the body come %d bytes that are not a .npy file.",
                        position, reader.rest.byteSize());
            }
            sink.input(sink.inputAt(position), reader::next);
        }
    }

    static List<EncodedTensor> readAll(MemorySegment files) {
        NpyReader reader = new NpyReader(files);
        List<EncodedTensor> tensors = new ArrayList<>();
        while (reader.rest.byteSize() > 0) {
            tensors.add(reader.next());
        }
        return tensors;
    }

    /** Reads a file that must fill {@code bytes}. */
    public static EncodedTensor readOne(MemorySegment bytes) {
        NpyReader reader = new NpyReader(bytes);
        EncodedTensor tensor = reader.next();
        if (reader.rest.byteSize() > 0) {
            throw Problem.malformed("%d bytes follow its last element.", reader.rest.byteSize());
        }
        return tensor;
    }

    public long remainingBytes() {
        return rest.byteSize();
    }

    public EncodedTensor next() {
        int offset = NpyHeader.dataOffset(rest);
        NpyHeader header = NpyHeader.parse(rest, offset);
        header.requireData(rest.byteSize() - offset);
        MemorySegment data = rest.asSlice(offset, header.type().sizeBytes());
        rest = rest.asSlice(offset + data.byteSize());
        return new EncodedTensor(
                header.type(),
                null,
                (_, allocator) -> header.toLittleEndian(
                        header.bigEndian() && data.isReadOnly()
                                ? allocator.allocate(data.byteSize()).copyFrom(data)
                                : data));
    }
}
