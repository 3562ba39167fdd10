/** The steps that fold, count or rank elements. */
@NullMarked
package io.warpline.cuda.reduce;

import org.jspecify.annotations.NullMarked;
