package io.warpline.cuda.linalg;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.steps.Step;
import io.warpline.device.Frame;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;

/** Calls {@code register_qr.cu}, in which a block holds a whole matrix in its registers. */
public final class RegisterQr {
    /** With no more rows, a warp for each column would do little but add across its lanes. */
    public static final int MAX_SHORT_ROWS = 2 * KernelCall.WARP;

    private static final int MAX_WARPS = SharedConstant.REGISTER_QR_WARPS.value();

    /** Half the registers that a thread of a full block has. */
    private static final int MAX_THREAD_BYTES = 256;

    /** A thread also holds its part of a reflector, which is as long. */
    private static final int MAX_COLUMN_BYTES = 128;

    private RegisterQr() {}

    /** The most rows that fit beside so many columns, of which there must be some. */
    public static long maxRows(DType dtype, long columns) {
        long bytes = Math.min(MAX_COLUMN_BYTES, MAX_THREAD_BYTES / columnsPerWarp(columns));
        return KernelCall.WARP * Long.highestOneBit(bytes / dtype.sizeBytes());
    }

    static boolean takes(Primitive.Qr qr) {
        Matrices a = qr.matrices();
        return a.rows() > MAX_SHORT_ROWS
                && a.rows() >= a.columns()
                && qr.q().columns() <= a.columns()
                && a.rows() <= maxRows(a.dtype(), a.columns());
    }

    static Step of(Primitive.Qr qr, Step.KernelSource kernels) {
        Matrices a = qr.matrices();
        long rowsPerLane = KernelCall.ceilPowerOfTwo(Math.ceilDiv(a.rows(), KernelCall.WARP));
        int columnsPerWarp = (int) columnsPerWarp(a.columns());
        int threads = KernelCall.WARP * Math.ceilDiv(a.columns(), columnsPerWarp);
        Kernel kernel = kernels.get(
                KernelName.of("linalg/register_qr.cu", "register_qr", a.dtype(), rowsPerLane, columnsPerWarp));
        return launch -> {
            Frame frame = launch.frame();
            long bases = qr.q().columns() == 0 ? 0 : frame.address(qr.q().buffer());
            launch.kernelWith(frame.address(a.buffer()), bases, a.rows(), a.columns())
                    .enqueue(kernel, frame.count(a) * threads, threads);
        };
    }

    private static long columnsPerWarp(long columns) {
        return Math.ceilDiv(columns, MAX_WARPS);
    }
}
