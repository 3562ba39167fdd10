/** How an instruction runs on a stream, and the steps for element-wise work, reductions and signals. */
@NullMarked
package io.warpline.cuda.steps;

import org.jspecify.annotations.NullMarked;
