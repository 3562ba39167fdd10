package io.warpline.cuda;

import io.warpline.device.NativeFunction;
import io.warpline.tensor.DType;
import java.lang.foreign.SymbolLookup;
import java.util.function.Function;

/** The cuSOLVER routines in use, each for one column-major matrix. */
final class Cusolver extends Library {
    private static final int STATUS_ALLOC_FAILED = 2;
    private static final int NO_TRANSPOSE = 0;

    private final NativeFunction create = bind("cusolverDnCreate", "p");
    private final NativeFunction destroy = bind("cusolverDnDestroy", "l");
    private final NativeFunction setStream = bind("cusolverDnSetStream", "ll");
    private final Function<DType, NativeFunction> getrfSize = bindEach("cusolverDn?getrf_bufferSize", "liilip");
    private final Function<DType, NativeFunction> getrf = bindEach("cusolverDn?getrf", "liililll");
    private final Function<DType, NativeFunction> getrs = bindEach("cusolverDn?getrs", "liiilillil");

    Cusolver(SymbolLookup symbols) {
        super(symbols, STATUS_ALLOC_FAILED);
    }

    String version() {
        return versionFrom("cusolverGetProperty");
    }

    long createHandle(long stream) {
        long handle = query(create);
        call(setStream, handle, stream);
        return handle;
    }

    void destroyHandle(long handle) {
        call(destroy, handle);
    }

    long factorWorkspaceBytes(long handle, DType dtype, int order, long matrix) {
        return query(getrfSize.apply(dtype), handle, order, order, matrix, order) * dtype.sizeBytes();
    }

    void factorise(long handle, DType dtype, int order, long matrix, long workspace, long pivots, long info) {
        call(getrf.apply(dtype), handle, order, order, matrix, order, workspace, pivots, info);
    }

    void substitute(long handle, DType dtype, int order, int columns, long matrix, long pivots, long sides, long info) {
        call(getrs.apply(dtype), handle, NO_TRANSPOSE, order, columns, matrix, order, pivots, sides, order, info);
    }
}
