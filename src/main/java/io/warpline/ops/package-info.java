/** The catalogue of operations, and their lowering to plans of primitives. */
@NullMarked
package io.warpline.ops;

import org.jspecify.annotations.NullMarked;
