package io.warpline.wire;

import io.warpline.tensor.Tensor;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** A body that lies in memory already. */
final class PiecesBody implements ResultBody {
    private final Deque<MemorySegment> rest;
    private final long lengthBytes;

    PiecesBody(List<MemorySegment> pieces) {
        this.rest = new ArrayDeque<>(pieces);
        this.lengthBytes = Segments.totalBytes(pieces);
    }

    static PiecesBody ofNpy(List<Tensor> tensors) {
        return new PiecesBody(NpyFiles.piecesOf(tensors));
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
