/** From a job's calls to its plan: the first graph, the order of the passes, and the caches. */
@NullMarked
package io.warpline.compiler;

import org.jspecify.annotations.NullMarked;
