package io.warpline.wire.npy;

import io.warpline.job.EncodedTensor;
import io.warpline.tensor.Allocator;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import io.warpline.wire.bytes.PiecesBody;
import io.warpline.wire.bytes.Segments;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** Tensors as .npy files, back to back. */
public final class NpyFiles {
    private NpyFiles() {}

    /** The pieces are headers and the tensors' own memory. */
    public static List<MemorySegment> piecesOf(List<Tensor> tensors) {
        List<MemorySegment> pieces = new ArrayList<>(2 * tensors.size());
        for (Tensor tensor : tensors) {
            pieces.add(NpyHeader.of(tensor.type()));
            pieces.add(tensor.data());
        }
        return pieces;
    }

    public static PiecesBody bodyOf(List<Tensor> tensors) {
        return new PiecesBody(piecesOf(tensors));
    }

    public static boolean isAtStartOf(MemorySegment bytes) {
        return Segments.startsWith(bytes, NpyHeader.MAGIC);
    }

    public static long sizeOf(TensorType type) {
        return NpyHeader.of(type).byteSize() + type.sizeBytes();
    }

    /** The tensors lie in {@code files}, where they can. */
    public static List<Tensor> read(MemorySegment files, Allocator allocator) {
        return NpyReader.readAll(files).stream()
                .map(tensor -> load(tensor, allocator))
                .toList();
    }

    /** The same for one file, which must fill {@code file}. */
    public static Tensor readOne(MemorySegment file, Allocator allocator) {
        return load(NpyReader.readOne(file), allocator);
    }

    private static Tensor load(EncodedTensor tensor, Allocator allocator) {
        return new Tensor(tensor.type(), tensor.loader().load(tensor.type().dtype(), allocator));
    }
}
