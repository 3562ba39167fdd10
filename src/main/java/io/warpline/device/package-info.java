/** What a back end implements, and the memory pools and bindings that back ends share. */
@NullMarked
package io.warpline.device;

import org.jspecify.annotations.NullMarked;
