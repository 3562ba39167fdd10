/** Receives bodies into a job's memory and sends answers from it, on the event loop. */
@NullMarked
package io.warpline.http.transfer;

import org.jspecify.annotations.NullMarked;
