package io.warpline.cuda.driver;

import jcuda.driver.CUfunction;

/** A kernel that is loaded by the time it is called. */
public interface Kernel {
    CUfunction function();
}
