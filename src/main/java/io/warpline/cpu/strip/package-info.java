/** Runs formulas over tensors, a strip of positions at a time: maps, reductions and scans. */
@NullMarked
package io.warpline.cpu.strip;

import org.jspecify.annotations.NullMarked;
