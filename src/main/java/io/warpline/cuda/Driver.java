package io.warpline.cuda;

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
final class Driver {
    /** After one of these, every later call in the process fails. */
    private static final Set<Integer> FATAL_RESULTS =
            Set.of(214, 226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911);

    private static final CUdeviceptr DEVICE_ORIGIN = new CUdeviceptr();

    private Driver() {}

    static void check(int result) {
        if (result == CUresult.CUDA_SUCCESS) {
            return;
        }
        String error = CUresult.stringFor(result) + " (" + result + ")";
        if (FATAL_RESULTS.contains(result)) {
            throw new DeviceLostException("The GPU reported " + error);
        }
        if (result == CUresult.CUDA_ERROR_OUT_OF_MEMORY) {
            throw outOfMemory("the driver");
        }
        throw new IllegalStateException("The CUDA driver returned " + error);
    }

    static Problem outOfMemory(String user) {
        return Problem.of(
                Code.OVERLOADED, "The GPU has no memory left for %s. Try again, or send a smaller job.", user);
    }

    static long addressOf(NativePointerObject handle) {
        return new Handle(handle).address();
    }

    static Pointer host(long address) {
        return new HostAddress(address);
    }

    static Pointer host(MemorySegment memory) {
        if (!memory.isNative()) {
            throw new IllegalArgumentException("A tensor of " + memory.byteSize() + " bytes is on the heap");
        }
        return host(memory.address());
    }

    static CUdeviceptr device(long address) {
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
