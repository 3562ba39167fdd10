package io.warpline.cuda.driver;

import jcuda.driver.CUfunction;

/** A compiled kernel on one GPU. */
public interface Kernel {
    CUfunction function();

    /** Only a kernel that has a stand-in may be called for before it is loaded. Once it is, it stays so. */
    default boolean isLoaded() {
        return true;
    }
}
