/** What a stream computes: its pipeline, bound to records and to the state of their keys. It knows nothing of Kafka. */
@NullMarked
package io.warpline.service.streams;

import org.jspecify.annotations.NullMarked;
