/** Fourier transforms and filters. */
@NullMarked
package io.warpline.cpu.signal;

import org.jspecify.annotations.NullMarked;
