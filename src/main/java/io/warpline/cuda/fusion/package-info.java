/** Decides which of a graph's kernels a GPU runs as one, and how its threads share the work. */
@NullMarked
package io.warpline.cuda.fusion;

import org.jspecify.annotations.NullMarked;
