package io.warpline.cuda.library;

import java.util.List;
import java.util.stream.LongStream;

/** The part of a batch that one call takes. */
public record BatchChunk(long first, int count) {
    /** Cuts a batch into calls of at most so many. */
    public static List<BatchChunk> of(long count, int most) {
        return LongStream.iterate(0, first -> first < count, first -> first + most)
                .mapToObj(first -> new BatchChunk(first, (int) Math.min(most, count - first)))
                .toList();
    }

    /** Where it begins in a list of addresses. */
    public long startIn(long addresses) {
        return addresses + first * Long.BYTES;
    }
}
