/** The steps for products of dense and sparse matrices. */
@NullMarked
package io.warpline.cuda.products;

import org.jspecify.annotations.NullMarked;
