/** Requests, options and results, which any front door can build. It knows no format. */
@NullMarked
package io.warpline.job;

import org.jspecify.annotations.NullMarked;
