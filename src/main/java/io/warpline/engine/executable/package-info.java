/** Plans that are loaded on the devices, and the choice between running them whole or in parts. */
@NullMarked
package io.warpline.engine.executable;

import org.jspecify.annotations.NullMarked;
