/** NVIDIA's driver: cards, contexts and their threads, kernel calls, and whose fault a failure is. */
@NullMarked
package io.warpline.cuda.driver;

import org.jspecify.annotations.NullMarked;
