/** KServe's Open Inference Protocol. */
@NullMarked
package io.warpline.http.kserve;

import org.jspecify.annotations.NullMarked;
