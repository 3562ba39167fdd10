package io.warpline.wire.bytes;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** A body that lies in memory already. */
public final class PiecesBody implements ResultBody {
    private final Deque<MemorySegment> rest;
    private final long lengthBytes;

    public PiecesBody(List<MemorySegment> pieces) {
        this.rest = new ArrayDeque<>(pieces);
        this.lengthBytes = Segments.totalBytes(pieces);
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

    public MemorySegment next(long maxBytes) {
        MemorySegment piece = rest.removeFirst();
        if (piece.byteSize() <= maxBytes) {
            return piece;
        }
        rest.addFirst(piece.asSlice(maxBytes));
        return piece.asSlice(0, maxBytes);
    }
}
