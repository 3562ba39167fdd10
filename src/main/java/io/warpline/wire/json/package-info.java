/** Tensors, jobs, pipelines, streams, results and problems as JSON. */
@NullMarked
package io.warpline.wire.json;

import org.jspecify.annotations.NullMarked;
