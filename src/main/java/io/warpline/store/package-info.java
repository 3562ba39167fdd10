/** What outlives the process: saved pipelines and tensors, in SQLite and files. */
@NullMarked
package io.warpline.store;

import org.jspecify.annotations.NullMarked;
