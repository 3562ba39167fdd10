/** The operations that sort, and those that rest on an order: searching and sets. */
@NullMarked
package io.warpline.ops.sort;

import org.jspecify.annotations.NullMarked;
