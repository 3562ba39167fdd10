/** Prometheus metrics of jobs, devices and memory, and traces of jobs. */
@NullMarked
package io.warpline.metrics;

import org.jspecify.annotations.NullMarked;
