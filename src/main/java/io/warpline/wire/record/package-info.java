/** The values of a stream's records: reading inputs out of them, and writing results. */
@NullMarked
package io.warpline.wire.record;

import org.jspecify.annotations.NullMarked;
