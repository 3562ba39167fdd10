package io.warpline.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.device.NativeFunction;
import io.warpline.tensor.DType;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;

/** The cuFFT routines in use. */
final class Cufft extends Library {
    private static final int STATUS_ALLOC_FAILED = 2;
    private static final int SINGLE_COMPLEX = 0x29;
    private static final int DOUBLE_COMPLEX = 0x69;
    private static final int FORWARD = -1;

    /** What a plan is for: {@code rows} dense rows of {@code length} complex elements. */
    record Batch(DType dtype, long length, long rows) {}

    /** A plan, which only one stream may use. Its work area is ours to provide. */
    record Transform(Batch batch, int handle, long workspaceBytes) {}

    private final NativeFunction create = bind("cufftCreate", "p");
    private final NativeFunction destroy = bind("cufftDestroy", "i");
    private final NativeFunction setAutoAllocation = bind("cufftSetAutoAllocation", "ii");
    private final NativeFunction makePlan = bind("cufftMakePlanMany64", "iip" + "lll" + "lll" + "ilp");
    private final NativeFunction setStream = bind("cufftSetStream", "il");
    private final NativeFunction setWorkArea = bind("cufftSetWorkArea", "il");
    private final NativeFunction execute = bind("cufftXtExec", "illi");

    Cufft(SymbolLookup symbols) {
        super(symbols, STATUS_ALLOC_FAILED);
    }

    String version() {
        return versionFrom("cufftGetProperty");
    }

    Transform plan(Batch batch, long stream) {
        int handle = (int) query(create);
        try (Arena arena = Arena.ofConfined()) {
            call(setAutoAllocation, handle, 0);
            long length = batch.length();
            int type = batch.dtype() == DType.COMPLEX64 ? SINGLE_COMPLEX : DOUBLE_COMPLEX;
            long workspaceBytes = query(
                    makePlan,
                    handle,
                    1,
                    arena.allocateFrom(JAVA_LONG, length),
                    0L,
                    1L,
                    length,
                    0L,
                    1L,
                    length,
                    type,
                    batch.rows());
            call(setStream, handle, stream);
            return new Transform(batch, handle, workspaceBytes);
        } catch (RuntimeException e) {
            destroy.call(handle);
            throw e;
        }
    }

    void forward(Transform transform, long source, long target, long workspace) {
        if (transform.workspaceBytes() > 0) {
            call(setWorkArea, transform.handle(), workspace);
        }
        call(execute, transform.handle(), source, target, FORWARD);
    }

    void destroy(Transform transform) {
        call(destroy, transform.handle());
    }
}
