/** Jobs from Kafka: it opens the clients, watches the brokers, and gets each job its result. */
@NullMarked
package io.warpline.kafka;

import org.jspecify.annotations.NullMarked;
