package io.warpline.cuda.codegen.code;

/** Ends the writing of a kernel that turns out to be past some limit. */
public final class DoesNotFit extends RuntimeException {
    private static final long serialVersionUID = 1;

    public DoesNotFit() {
        super(null, null, false, false);
    }
}
