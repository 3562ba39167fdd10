/** What the records of jobs, results and dead letters hold. */
@NullMarked
package io.warpline.kafka.record;

import org.jspecify.annotations.NullMarked;
