/** The one place where a job is read, planned and given to the engine, whatever its front door. */
@NullMarked
package io.warpline.service.admission;

import org.jspecify.annotations.NullMarked;
