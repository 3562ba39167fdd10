/** Admission, queues, merging and placement: everything between a plan and a lane. */
@NullMarked
package io.warpline.engine;

import org.jspecify.annotations.NullMarked;
