package io.warpline.wire;

import io.warpline.tensor.Tensor;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Tensors as .npy files, back to back. The pieces are headers and slices of the tensors' own memory. */
final class NpyBody implements ResultBody {

    private final Deque<MemorySegment> rest = new ArrayDeque<>(4);
    private final long lengthBytes;

    NpyBody(List<Tensor> tensors) {
        long length = 0;
        for (Tensor tensor : tensors) {
            MemorySegment header = NpyHeader.of(tensor.type());
            rest.add(header);
            rest.add(tensor.data());
            length += header.byteSize() + tensor.data().byteSize();
        }
        this.lengthBytes = length;
    }

    @Override
    public long lengthBytes() {
        return lengthBytes;
    }

    @Override
    public boolean hasNext() {
        return !rest.isEmpty();
    }

    @Override
    public MemorySegment next() {
        return rest.removeFirst();
    }

    MemorySegment next(long maxBytes) {
        MemorySegment piece = rest.removeFirst();
        if (piece.byteSize() <= maxBytes) {
            return piece;
        }
        rest.addFirst(piece.asSlice(maxBytes));
        return piece.asSlice(0, maxBytes);
    }
}
