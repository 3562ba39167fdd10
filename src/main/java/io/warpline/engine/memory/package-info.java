/** The host memory that jobs reserve, the stored tensors that they share, and clients' regions. */
@NullMarked
package io.warpline.engine.memory;

import org.jspecify.annotations.NullMarked;
