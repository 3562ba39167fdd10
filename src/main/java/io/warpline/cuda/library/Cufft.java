package io.warpline.cuda.library;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.cuda.driver.Driver;
import io.warpline.cuda.driver.Library;
import io.warpline.device.NativeFunction;
import io.warpline.tensor.DType;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/** The cuFFT routines in use. */
public final class Cufft extends Library {
    private static final int STATUS_ALLOC_FAILED = 2;
    private static final int FORWARD = -1;
    private static final int INVERSE = 1;

    /** What a plan is for: {@code rows} dense rows of {@code length} points. */
    public record Batch(DType source, DType target, long length, long rows) {
        /** Its {@code cufftType}. */
        int type() {
            int single = !source.isComplex() ? 0x2a : target.isComplex() ? 0x29 : 0x2c;
            return source.realPart() == DType.FLOAT64 ? single + 0x40 : single;
        }
    }

    /** A plan, which only one stream may use at a time. Its work area is ours to provide. */
    public record Transform(Batch batch, int handle, long workspaceBytes) {}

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

    Transform plan(Batch batch) {
        int handle = (int) query(create);
        try (Arena arena = Arena.ofConfined()) {
            call(setAutoAllocation, handle, 0);
            long length = batch.length();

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
                    batch.type(),
                    batch.rows());
            // Its tables may still be filling on the default stream, for which the lanes' streams do not wait.
            Driver.check(JCudaDriver.cuStreamSynchronize(new CUstream()));
            return new Transform(batch, handle, workspaceBytes);
        } catch (RuntimeException e) {
            destroy.call(handle);
            throw e;
        }
    }

    public void execute(Transform transform, long stream, boolean inverse, long source, long target, long workspace) {
        call(setStream, transform.handle(), stream);
        if (transform.workspaceBytes() > 0) {
            call(setWorkArea, transform.handle(), workspace);
        }
        call(execute, transform.handle(), source, target, inverse ? INVERSE : FORWARD);
    }

    void destroy(Transform transform) {
        call(destroy, transform.handle());
    }
}
