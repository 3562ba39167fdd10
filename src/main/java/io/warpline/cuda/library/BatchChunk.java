package io.warpline.cuda.library;

/** The part of a batch that one call takes. */
public record BatchChunk(long first, int count) {
    /** Where it begins in a list of addresses. */
    public long of(long addresses) {
        return addresses + first * Long.BYTES;
    }
}
