package io.warpline.work;

import java.util.List;

/**
 * What a long job does in one turn of a lane. The first piece also uploads, and the last downloads.
 *
 * @param nanos how long it is expected to take
 */
public record Piece(List<Slice> slices, boolean isFirst, boolean isLast, double nanos) {}
