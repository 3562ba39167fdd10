/** From the source in {@code kernels/} to loaded kernels: NVRTC, generated code and the caches. */
@NullMarked
package io.warpline.cuda.compile;

import org.jspecify.annotations.NullMarked;
