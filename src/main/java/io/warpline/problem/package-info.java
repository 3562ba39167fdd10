/** Error codes, and the one exception that carries them. */
@NullMarked
package io.warpline.problem;

import org.jspecify.annotations.NullMarked;
