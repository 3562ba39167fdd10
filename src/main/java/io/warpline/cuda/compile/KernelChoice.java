package io.warpline.cuda.compile;

import io.warpline.cuda.driver.Kernel;

/** A step calls its own kernel if that is loaded, and otherwise the stand-in, which then is. */
public record KernelChoice(Kernel own, Kernel standIn) {}
