/** The routes of streams. */
@NullMarked
package io.warpline.http.streams;

import org.jspecify.annotations.NullMarked;
