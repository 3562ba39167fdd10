/** Dtypes, shapes, and the memory that holds a tensor's elements. */
@NullMarked
package io.warpline.tensor;

import org.jspecify.annotations.NullMarked;
