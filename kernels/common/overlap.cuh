// From Hopper on, a kernel of a CUDA graph can start while the one before it still runs, which hides the time that
// starting takes. The host allows that only to kernels that begin with `await_earlier_kernel`.
#pragma once

// Returns once the earlier kernel has ended and its writes can be seen. The next kernel may then start in its turn.
__device__ inline void await_earlier_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}
