// target[i] = expression(operands[i]), over any strides.
//
// This one template does all element-wise work: arithmetic, casts, broadcasts, crops and gathers. Each thread computes
// one element. The walk follows the target's order, so writes are coalesced. Its last operand is the target, which may
// be the same view as one of the others.
#include "expression.cuh"

template <class Target, int OPERANDS, class Expression>
__global__ void map(Target* target, int64 count, const __grid_constant__ Bindings bound,
                    const __grid_constant__ Walk<OPERANDS + 1> walk) {
    int64 index = global_thread();
    if (index < count) {
        auto offsets = walk.locate(index);
        target[offsets.of[OPERANDS]] = Expression::at(bound, offsets.of);
    }
}
