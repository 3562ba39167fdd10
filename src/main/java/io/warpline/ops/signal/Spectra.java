package io.warpline.ops.signal;

import io.warpline.ops.Operation;
import java.util.List;

/** Windows, and the analysis of signals by their spectra. */
public final class Spectra {
    public static final List<Operation> OPERATIONS = List.of();

    private Spectra() {}
}
