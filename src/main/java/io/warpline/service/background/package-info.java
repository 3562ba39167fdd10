/** Jobs whose clients do not wait: asynchronous ones, which the store keeps, and Kafka's. */
@NullMarked
package io.warpline.service.background;

import org.jspecify.annotations.NullMarked;
