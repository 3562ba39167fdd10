package io.warpline.cuda.linalg;

import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.Kernel;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.cuda.library.BatchChunk;
import io.warpline.cuda.steps.Step;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;
import io.warpline.tensor.DType;

/** Hermitian eigenvalues: {@code eigh.cu} while a matrix fits in shared memory, and beyond that {@link HermitianValues} or cuSOLVER. */
public final class EighSteps {
    /** Beyond it the chain of rotations is so long that cuSOLVER's divide and conquer wins. */
    private static final int MAX_ORDER = 128;

    /** The more matrices a block has, the more lanes are busy while its first warp sweeps them. */
    private static final int MAX_THREADS = SharedConstant.EIGH_THREADS.value();

    /** What the kernel declares for its sums. */
    private static final int OWN_SHARED_BYTES = 1024;

    /** A larger matrix takes so long that quick jobs would wait behind it on a small lane. */
    private static final int MAX_QUICK_ORDER = 32;

    /** cuSOLVER's batched routine wants scratch memory for every matrix, and overflows when there are very many. */
    private static final long MAX_BYTES_PER_CALL = 32L << 20;

    private static final int MAX_MATRICES_PER_CALL = 256;

    /** For fewer, that routine takes longer than a call for each does. */
    private static final int MIN_BATCH = 6;

    private EighSteps() {}

    static boolean takes(DType dtype, long order, int sharedBytes) {
        return order <= MAX_ORDER && benchBytes(dtype, (int) order) + OWN_SHARED_BYTES <= sharedBytes;
    }

    static Step direct(Primitive.Direct direct, Step.KernelSource kernels) {
        int order = direct.rows();
        DType dtype = direct.a().dtype();
        int crew = order <= KernelCall.WARP ? (int) KernelCall.ceilPowerOfTwo(order) : KernelCall.wholeWarps(order);
        int benchBytes = benchBytes(dtype, order);
        int crews = crew > KernelCall.WARP
                ? 1
                : Math.min(MAX_THREADS / crew, Integer.highestOneBit(KernelCall.PORTABLE_SHARED_BYTES / benchBytes));
        Kernel kernel = kernels.get(KernelName.of("linalg/eigh.cu", "eigh", dtype, crew));
        int fromUpper = direct.task() == Primitive.Direct.Task.EIGH_UPPER ? 1 : 0;
        return ScratchStep.ofKernel(0, order > MAX_QUICK_ORDER, launch -> {
            long count = DirectSteps.count(launch.frame(), direct);
            DirectSteps.call(launch, direct, count, fromUpper, order, benchBytes)
                    .enqueue(kernel, count * crew, crews * crew, crews * benchBytes);
        });
    }

    public static Step of(Primitive.Eigh eigh, Primitive.Eigh model, Step.KernelSource kernels) {
        Matrices a = eigh.matrices();
        if (HermitianValues.takes(a.dtype(), a.rows(), eigh.withVectors())) {
            return HermitianValues.of(eigh, kernels);
        }
        int perCall = model.matrices().count() < MIN_BATCH
                ? 1
                : Math.clamp(MAX_BYTES_PER_CALL / (a.elementsEach() * a.dtype().sizeBytes()), 1, MAX_MATRICES_PER_CALL);
        return ScratchStep.looped(
                a,
                perCall,
                launch -> BatchChunk.of(launch.frame().count(a), perCall)
                        .forEach(
                                items -> launch.stream().libraries.eigensolver().hermitian(launch, eigh, items)));
    }

    /** Of the kernel's {@code Bench}. An odd number of packs spreads a block's matrices over the banks. */
    private static int benchBytes(DType dtype, int order) {
        int rowBytes =
                ((order | 1) + 2) * dtype.sizeBytes() + 4 * dtype.realPart().sizeBytes() + Integer.BYTES;
        return (Math.ceilDiv(order * rowBytes + 2 * Integer.BYTES, KernelCall.PACK_BYTES) | 1) * KernelCall.PACK_BYTES;
    }
}
