/** Named bytes in a folder or a bucket. */
@NullMarked
package io.warpline.store.blob;

import org.jspecify.annotations.NullMarked;
