/** The GPU back end: its devices, lanes and programs, and the transfers to and from them. */
@NullMarked
package io.warpline.cuda;

import org.jspecify.annotations.NullMarked;
