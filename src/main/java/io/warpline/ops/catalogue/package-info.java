/** The list of every built-in operation. */
@NullMarked
package io.warpline.ops.catalogue;

import org.jspecify.annotations.NullMarked;
