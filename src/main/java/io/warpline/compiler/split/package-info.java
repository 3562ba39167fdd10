/** Cuts a graph along an axis into parts, and combines what the parts leave. */
@NullMarked
package io.warpline.compiler.split;

import org.jspecify.annotations.NullMarked;
