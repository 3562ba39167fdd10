/** Requests and replies of the Open Inference Protocol. */
@NullMarked
package io.warpline.wire.kserve;

import org.jspecify.annotations.NullMarked;
