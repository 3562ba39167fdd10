/** Settings, the choice of back end, and the wiring that starts and stops the service. */
@NullMarked
package io.warpline.app;

import org.jspecify.annotations.NullMarked;
