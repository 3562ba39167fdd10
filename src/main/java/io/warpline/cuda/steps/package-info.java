/** How an instruction runs on a stream, and the steps for reductions, sorting and loops. */
@NullMarked
package io.warpline.cuda.steps;

import org.jspecify.annotations.NullMarked;
