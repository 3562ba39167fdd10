/** What outlives the process: asynchronous jobs, pipelines and tensors, in SQLite or PostgreSQL, with files or a bucket. */
@NullMarked
package io.warpline.store;

import org.jspecify.annotations.NullMarked;
