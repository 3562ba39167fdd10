/** NumPy's .npy files and .npz archives. */
@NullMarked
package io.warpline.wire.npy;

import org.jspecify.annotations.NullMarked;
