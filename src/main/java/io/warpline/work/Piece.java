package io.warpline.work;

import io.warpline.plan.Loop;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a long job does in one turn of a lane. The first piece also uploads, and the last downloads.
 *
 * @param nanos how long it is expected to take
 * @param loop the one whose test it ends with, if any. The next piece depends on whether that goes on.
 * @param repeats whether the back end goes on with that loop by itself, for about {@link Pieces#LENGTH} or to its end
 */
public record Piece(
        List<Slice> slices,
        boolean isFirst,
        boolean isLast,
        double nanos,
        @Nullable Loop loop,
        boolean repeats) {}
