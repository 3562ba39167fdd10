/** The routes of jobs, plans, operations, stored tensors, saved pipelines and dead letters. */
@NullMarked
package io.warpline.http;

import org.jspecify.annotations.NullMarked;
