/** Element-wise functions, and the operations that rearrange or pick elements. */
@NullMarked
package io.warpline.ops.array;

import org.jspecify.annotations.NullMarked;
