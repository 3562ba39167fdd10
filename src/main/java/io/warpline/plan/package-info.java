/** Plans: all that a back end and the engine see of a job. */
@NullMarked
package io.warpline.plan;

import org.jspecify.annotations.NullMarked;
