/** The probes, and what the status page reads of devices and recent jobs. */
@NullMarked
package io.warpline.http.status;

import org.jspecify.annotations.NullMarked;
