/** The steps for solves and factorisations. */
@NullMarked
package io.warpline.cuda.linalg;

import org.jspecify.annotations.NullMarked;
