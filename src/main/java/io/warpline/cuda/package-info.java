/** The GPU back end: JCuda's driver API for streams and memory, NVIDIA's libraries, and our kernels. */
@NullMarked
package io.warpline.cuda;

import org.jspecify.annotations.NullMarked;
