/** The operations that compute each element from the same element of their inputs. */
@NullMarked
package io.warpline.ops.elementwise;

import org.jspecify.annotations.NullMarked;
