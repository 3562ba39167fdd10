/** The text of a generated kernel: its values, indices and scopes, and what they cost. */
@NullMarked
package io.warpline.cuda.codegen.code;

import org.jspecify.annotations.NullMarked;
