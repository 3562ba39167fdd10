/** Queues, merging, placement and eviction: everything between an admitted job and a lane. */
@NullMarked
package io.warpline.engine.schedule;

import org.jspecify.annotations.NullMarked;
