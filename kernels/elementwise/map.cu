// target[i] = formula(operands[i]), over any strides.
//
// This template can do all element-wise work: arithmetic, casts, broadcasts, crops and gathers. Large maps go to
// packed_map.cu and tiled_map.cu, which are compiled for a layout. The loop nest follows the target's order, so writes
// are coalesced. Its last operand is the target, which may be the same view as one of the others.
//
// The loop nest covers only the first `spacing` positions of one axis. A thread finds its place there once, and
// computes the elements that lie multiples of `spacing` further along, whose loads are in flight together. A call has
// the threads from `first` to `end`.
#include "common/overlap.cuh"
#include "elementwise/interpreter.cuh"

struct Fold {
    int64 axis, length, spacing;
};

// FIXED and DENSE describe the folded axis; see LoopNest::advance.
template <class Target, int OPERANDS, unsigned FIXED, unsigned DENSE, class Formula>
__global__ void map(Target* target, int64 first, int64 end, Fold fold, const __grid_constant__ Bindings bound,
                    const __grid_constant__ LoopNest<OPERANDS + 1> nest) {
    int64 thread = first + global_thread();
    int axis = static_cast<int>(fold.axis);
    auto offsets = nest.start();
    int64 left = fold.length - nest.move(offsets, thread, axis);
    await_earlier_kernel();
    if (thread >= end) {
        return;
    }
    decltype(evaluate<Formula>(bound, offsets.of)) results[MAP_ELEMENTS_PER_THREAD];
    int64 places[MAP_ELEMENTS_PER_THREAD];
#pragma unroll
    for (int step = 0; step < MAP_ELEMENTS_PER_THREAD; step++) {
        // Past the end of the axis, it computes its last element again.
        nest.template advance<FIXED, DENSE>(offsets, axis, step > 0 && step * fold.spacing < left ? fold.spacing : 0);
        results[step] = evaluate<Formula>(bound, offsets.of);
        places[step] = offsets.of[OPERANDS];
    }
#pragma unroll
    for (int step = 0; step < MAP_ELEMENTS_PER_THREAD; step++) {
        target[places[step]] = term::settle(results[step]);
    }
}

// Stands in for any `map`. Types has every dtype, and `dtype` picks the target's. The bound keeps the rare
// routines that would like more than 64 registers from costing every formula a share of its threads.
template <class Routines, class Types>
__global__ void __launch_bounds__(1024)
    interpret_map(void* target, int64 first, int64 end, Fold fold, const __grid_constant__ Bindings bound,
                  const __grid_constant__ NestFields fields, int64 dtype, const __grid_constant__ Script script) {
    int64 thread = first + global_thread();
    if (thread >= end) {
        return;
    }
    int axis = static_cast<int>(fold.axis);
    AnyNest nest(fields, script.operands + 1);
    auto offsets = nest.start();
#pragma unroll 1
    for (int64 along = nest.move(offsets, thread, axis); along < fold.length; along += fold.spacing) {
        Slot result = interpret<Routines>(script, bound, offsets.of);
        int64 place = offsets.of[script.operands];
        Types::with(dtype,
                    [&](auto type) { static_cast<decltype(type)*>(target)[place] = result.get<decltype(type)>(); });
        nest.advance(offsets, axis, fold.spacing);
    }
}
