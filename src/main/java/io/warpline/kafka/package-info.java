/** The Kafka door: records in, results out, and offsets that move only past what has been answered. */
@NullMarked
package io.warpline.kafka;

import org.jspecify.annotations.NullMarked;
