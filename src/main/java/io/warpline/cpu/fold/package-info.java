/** The running state of each reducer. */
@NullMarked
package io.warpline.cpu.fold;

import org.jspecify.annotations.NullMarked;
