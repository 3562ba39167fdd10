/** Reductions, norms, statistics, running sums and counts. */
@NullMarked
package io.warpline.ops.reduce;

import org.jspecify.annotations.NullMarked;
