/** Steps whose path depends on their data: ranks, medians, histograms and ragged sums. */
@NullMarked
package io.warpline.cpu.select;

import org.jspecify.annotations.NullMarked;
