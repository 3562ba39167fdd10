/** What a stream's document says: where its records come from, what they hold, and where its results go. */
@NullMarked
package io.warpline.stream;

import org.jspecify.annotations.NullMarked;
