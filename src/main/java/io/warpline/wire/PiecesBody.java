package io.warpline.wire;

import io.warpline.tensor.Tensor;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** A body that lies in memory already. */
final class PiecesBody implements ResultBody {
    private final Deque<MemorySegment> rest;
    private final long lengthBytes;

    PiecesBody(List<MemorySegment> pieces) {
        long length = 0;
        for (MemorySegment piece : pieces) {
            length += piece.byteSize();
        }
        this.rest = new ArrayDeque<>(pieces);
        this.lengthBytes = length;
    }

    /** Tensors as .npy files, back to back. The pieces are headers and the tensors' own memory. */
    static PiecesBody ofNpy(List<Tensor> tensors) {
        List<MemorySegment> pieces = new ArrayList<>(2 * tensors.size());
        for (Tensor tensor : tensors) {
            pieces.add(NpyHeader.of(tensor.type()));
            pieces.add(tensor.data());
        }
        return new PiecesBody(pieces);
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
