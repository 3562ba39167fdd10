/** Writes the CUDA C++ of a fused kernel from the graph of one item, and counts what that code costs. */
@NullMarked
package io.warpline.cuda.codegen;

import org.jspecify.annotations.NullMarked;
