/** Steps whose path depends on their data: sorts, searches, scatters, compactions, ranks, medians, histograms and ragged sums. */
@NullMarked
package io.warpline.cpu.select;

import org.jspecify.annotations.NullMarked;
