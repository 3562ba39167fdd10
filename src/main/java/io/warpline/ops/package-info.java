/** How an operation is declared: its inputs, typed parameters, example and lowering to nodes. */
@NullMarked
package io.warpline.ops;

import org.jspecify.annotations.NullMarked;
