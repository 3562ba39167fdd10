/** Turns a formula into loops of bytecode over short arrays. */
@NullMarked
package io.warpline.cpu.compile;

import org.jspecify.annotations.NullMarked;
