/** How an instruction runs on a stream, and the steps for fused kernels and for the tests of loops. */
@NullMarked
package io.warpline.cuda.steps;

import org.jspecify.annotations.NullMarked;
