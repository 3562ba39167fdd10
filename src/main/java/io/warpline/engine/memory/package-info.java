/** The host memory that jobs reserve, and the stored tensors that they share. */
@NullMarked
package io.warpline.engine.memory;

import org.jspecify.annotations.NullMarked;
