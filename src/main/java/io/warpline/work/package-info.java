/** How long a plan's steps take on a device, and how long work is cut into pieces. */
@NullMarked
package io.warpline.work;

import org.jspecify.annotations.NullMarked;
