/** NumPy's indexing and assignment, and the operations that pick elements by their indices. */
@NullMarked
package io.warpline.ops.index;

import org.jspecify.annotations.NullMarked;
