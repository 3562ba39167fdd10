/** Memory as streams, and bodies that are written piece by piece. */
@NullMarked
package io.warpline.wire.bytes;

import org.jspecify.annotations.NullMarked;
