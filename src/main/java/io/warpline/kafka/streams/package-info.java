/** Runs streams on Kafka: a consumer group shares out the partitions, and transactions commit results, state and offsets together. */
@NullMarked
package io.warpline.kafka.streams;

import org.jspecify.annotations.NullMarked;
