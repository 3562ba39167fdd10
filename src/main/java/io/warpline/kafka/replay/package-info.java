/** Lists dead letters, and sends them to the jobs topic again. */
@NullMarked
package io.warpline.kafka.replay;

import org.jspecify.annotations.NullMarked;
