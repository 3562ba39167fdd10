/** Products, factorisations and solves: plain loops for tiny matrices, and OpenBLAS for the rest. */
@NullMarked
package io.warpline.cpu.linalg;

import org.jspecify.annotations.NullMarked;
