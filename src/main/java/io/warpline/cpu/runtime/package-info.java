/** What every step runs on: a loop that can pause, the cores that share it, and the launch's memory. */
@NullMarked
package io.warpline.cpu.runtime;

import org.jspecify.annotations.NullMarked;
