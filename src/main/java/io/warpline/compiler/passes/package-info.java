/** The passes that every back end shares, from simplifying a graph to emitting its instructions. */
@NullMarked
package io.warpline.compiler.passes;

import org.jspecify.annotations.NullMarked;
