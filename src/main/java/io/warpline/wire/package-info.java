/** Chooses the codec for a body, by its headers and first bytes, and reads forms, whose parts may be in any. */
@NullMarked
package io.warpline.wire;

import org.jspecify.annotations.NullMarked;
