/** The way in for a job: it admits what a plan needs, and runs it on the devices. */
@NullMarked
package io.warpline.engine;

import org.jspecify.annotations.NullMarked;
