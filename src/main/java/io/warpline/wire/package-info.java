/** Jobs and results as bytes: npy, npz, JSON, multipart and problem documents. */
@NullMarked
package io.warpline.wire;

import org.jspecify.annotations.NullMarked;
