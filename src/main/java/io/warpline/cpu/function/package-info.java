/** What each operator and each conversion does to single numbers. */
@NullMarked
package io.warpline.cpu.function;

import org.jspecify.annotations.NullMarked;
