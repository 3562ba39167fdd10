/** The operations that make, join and rearrange arrays. */
@NullMarked
package io.warpline.ops.array;

import org.jspecify.annotations.NullMarked;
