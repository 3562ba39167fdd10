/** The steps that evaluate a formula at each position. */
@NullMarked
package io.warpline.cuda.elementwise;

import org.jspecify.annotations.NullMarked;
