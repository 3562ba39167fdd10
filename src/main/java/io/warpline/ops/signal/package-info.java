/** Transforms and filters. */
@NullMarked
package io.warpline.ops.signal;

import org.jspecify.annotations.NullMarked;
