/** The steps that put elements in order, or find or give them a place. */
@NullMarked
package io.warpline.cuda.sort;

import org.jspecify.annotations.NullMarked;
