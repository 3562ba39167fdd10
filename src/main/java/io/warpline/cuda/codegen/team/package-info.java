/** How the threads of a generated kernel share an item, and where they keep its elements. */
@NullMarked
package io.warpline.cuda.codegen.team;

import org.jspecify.annotations.NullMarked;
