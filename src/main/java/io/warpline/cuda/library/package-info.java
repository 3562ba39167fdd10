/** cuBLAS, cuFFT and cuSOLVER, with the handles and plans that they need. */
@NullMarked
package io.warpline.cuda.library;

import org.jspecify.annotations.NullMarked;
