/** Prometheus metrics of jobs, devices and memory. */
@NullMarked
package io.warpline.metrics;

import org.jspecify.annotations.NullMarked;
