/** The jobs topic's consumer, whose offsets move only past what has been answered. */
@NullMarked
package io.warpline.kafka.consumer;

import org.jspecify.annotations.NullMarked;
