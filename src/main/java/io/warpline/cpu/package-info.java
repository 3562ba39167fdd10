/** The back end for machines without a GPU: OpenBLAS, JTransforms and plain loops. */
@NullMarked
package io.warpline.cpu;

import org.jspecify.annotations.NullMarked;
