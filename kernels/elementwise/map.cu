// target[i] = expression(operands[i]), over any strides.
//
// This one template does all element-wise work: arithmetic, casts, broadcasts, crops and gathers. The walk follows the
// target's order, so writes are coalesced. Its last operand is the target, which may be the same view as one of the
// others.
//
// The walk covers only the first `spacing` positions of one axis. A thread finds its place there once, and computes the
// elements that lie multiples of `spacing` further along, whose loads are in flight together. A call has the threads
// from `first` to `end`.
#include "elementwise/formula.cuh"

constexpr int ELEMENTS_PER_THREAD = 4;

struct Fold {
    int64 axis, length, spacing;
};

template <class Target, int OPERANDS, class Expression>
__global__ void map(Target* target, int64 first, int64 end, Fold fold, const __grid_constant__ Bindings bound,
                    const __grid_constant__ LoopNest<OPERANDS + 1> walk) {
    int64 thread = first + global_thread();
    if (thread >= end) {
        return;
    }
    int axis = static_cast<int>(fold.axis);
    auto offsets = walk.start();
    int64 left = fold.length - walk.move(offsets, thread, axis);
    Target results[ELEMENTS_PER_THREAD];
    int64 places[ELEMENTS_PER_THREAD];
#pragma unroll
    for (int step = 0; step < ELEMENTS_PER_THREAD; step++) {
        // Past the end of the axis, it computes its last element again.
        walk.advance(offsets, axis, step > 0 && step * fold.spacing < left ? fold.spacing : 0);
        results[step] = Expression::at(bound, offsets.of);
        places[step] = offsets.of[OPERANDS];
    }
#pragma unroll
    for (int step = 0; step < ELEMENTS_PER_THREAD; step++) {
        target[places[step]] = results[step];
    }
}
