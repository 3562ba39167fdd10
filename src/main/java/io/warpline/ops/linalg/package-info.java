/** Products, solvers and factorisations. */
@NullMarked
package io.warpline.ops.linalg;

import org.jspecify.annotations.NullMarked;
