/** The value graph: pure, interned nodes with their dtypes and shapes, which every pass of the compiler works on. */
@NullMarked
package io.warpline.graph;

import org.jspecify.annotations.NullMarked;
