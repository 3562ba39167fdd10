/** Calls to the brokers that have a bound: questions about topics and groups, and sending. */
@NullMarked
package io.warpline.kafka.client;

import org.jspecify.annotations.NullMarked;
