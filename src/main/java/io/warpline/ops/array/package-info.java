/** The operations that make arrays, rearrange them, and pick or replace their elements. */
@NullMarked
package io.warpline.ops.array;

import org.jspecify.annotations.NullMarked;
