/** What a GPU wants done to a graph before it is fused. */
@NullMarked
package io.warpline.cuda.rewrites;

import org.jspecify.annotations.NullMarked;
