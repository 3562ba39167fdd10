package io.warpline.cuda.driver;

import io.warpline.device.DeviceLostException;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUresult;

/** Checks the driver's return codes, and converts between JCuda's objects and plain addresses. */
public final class Driver {
    /**
     * The results that may be the fault of one call, and leave its context as it was: a bad argument or image, a kernel that asks for
     * too much, a missing name or feature, and a spoilt recording of a graph. Any other, known or not, is the device's.
     */
    private static final Set<Integer> FAULTS_OF_A_CALL =
            Set.of(1, 200, 400, 500, 701, 720, 801, 900, 901, 902, 903, 904, 905, 906, 907, 908, 912);

    private static final CUdeviceptr DEVICE_ORIGIN = new CUdeviceptr();

    private Driver() {}

    public static void check(int result) {
        if (result == CUresult.CUDA_SUCCESS) {
            return;
        }
        String error = CUresult.stringFor(result) + " (" + result + ")";
        if (result == CUresult.CUDA_ERROR_OUT_OF_MEMORY) {
            throw outOfMemory("the driver");
        }
        if (FAULTS_OF_A_CALL.contains(result)) {
            throw new IllegalStateException("The CUDA driver returned " + error);
        }
        throw new DeviceLostException("The GPU reported " + error);
    }

    static Problem outOfMemory(String user) {
        return Problem.of(
                Code.OVERLOADED, "The GPU has no memory left for %s. Try again, or send a smaller job.", user);
    }

    public static long addressOf(NativePointerObject handle) {
        return new Handle(handle).address();
    }

    public static Pointer host(long address) {
        return new HostAddress(address);
    }

    public static Pointer host(MemorySegment memory) {
        if (!memory.isNative()) {
            throw new IllegalArgumentException("A tensor of " + memory.byteSize() + " bytes is on the heap");
        }
        return host(memory.address());
    }

    public static CUdeviceptr device(long address) {
        return DEVICE_ORIGIN.withByteOffset(address);
    }

    private static final class Handle extends NativePointerObject {
        Handle(NativePointerObject handle) {
            super(handle);
        }

        long address() {
            return getNativePointer();
        }
    }

    private static final class HostAddress extends Pointer {
        HostAddress(long address) {
            super(address);
        }
    }
}
