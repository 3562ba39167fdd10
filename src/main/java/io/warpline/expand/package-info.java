/** Writes the nodes that a back end does not take whole in terms of simpler ones. */
@NullMarked
package io.warpline.expand;

import org.jspecify.annotations.NullMarked;
