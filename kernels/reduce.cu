// One pass of a reduction of an expression over any axes, in a fixed order and without atomics.
//
// `kept` finds the first element of each output, and `reduced` the `length` elements that fold into it. Those are cut
// into parts of `span`, and each (part, output) is a task for `group` threads: thread m folds elements m, m + group,
// ... of the part, and a tree in shared memory joins the threads' states. With several parts, the tasks' states are
// written as [part][output], and `reduce_parts` folds those in the same way.
//
// The order depends only on `length`, `span` and `group`, which the host derives from one job's shape. `across` changes
// only which threads are neighbours: those of adjacent outputs, for a reduction down columns, or those of adjacent
// elements, for one along rows. Either way a warp reads adjacent memory.
#include "expression.cuh"
#include "reducers.cuh"

constexpr int REDUCE_THREADS = 256;

// States kept apart by each thread, so that as many loads are in flight.
constexpr int CHAINS = 4;

// Two of them must fit the 4 KiB of a kernel's parameters. PlanBuilder.java keeps to these ranks.
template <int OPERANDS>
using ReduceWalk = Walk<OPERANDS, (OPERANDS <= 3 ? MAX_WALK_RANK : 24)>;

struct Cut {
    int64 outputs, tasks, length, span, group, across;
};

// The share of one thread.
template <class Reducer>
struct Share {
    using State = typename Reducer::State;

    const Cut& cut;
    int group, tasks_per_block, member;
    int64 task;

    __device__ explicit Share(const Cut& cut)
        : cut(cut),
          group(static_cast<int>(cut.group)),
          tasks_per_block(REDUCE_THREADS / group),
          member(cut.across ? threadIdx.x / tasks_per_block : threadIdx.x % group),
          task(static_cast<int64>(blockIdx.x) * tasks_per_block +
               (cut.across ? threadIdx.x % tasks_per_block : threadIdx.x / group)) {}

    __device__ int64 output() const { return task % cut.outputs; }

    template <class StateAt>
    __device__ State fold(StateAt state_at) const {
        int64 start = task / cut.outputs * cut.span;
        int64 end = min(start + cut.span, cut.length);
        State states[CHAINS] = {Reducer::identity(), Reducer::identity(), Reducer::identity(), Reducer::identity()};
        int64 index = start + member;
        for (; index + (CHAINS - 1) * group < end; index += CHAINS * group) {
#pragma unroll
            for (int chain = 0; chain < CHAINS; chain++) {
                states[chain] = Reducer::join(states[chain], state_at(index + chain * group));
            }
        }
#pragma unroll 1
        for (; index < end; index += group) {
            states[0] = Reducer::join(states[0], state_at(index));
        }
        return Reducer::join(Reducer::join(states[0], states[1]), Reducer::join(states[2], states[3]));
    }

    // Joins the group's states, and writes the result, or the state if there are other parts.
    template <class Target>
    __device__ void deliver(State state, State* parts, Target* target) const {
        __shared__ State states[REDUCE_THREADS];
        int member_spacing = cut.across ? tasks_per_block : 1;
        for (int half = group / 2; half > 0; half /= 2) {
            if (member >= half && member < 2 * half) {
                states[threadIdx.x] = state;
            }
            __syncthreads();
            if (member < half) {
                state = Reducer::join(state, states[threadIdx.x + half * member_spacing]);
            }
        }
        if (member == 0 && task < cut.tasks) {
            if (cut.tasks > cut.outputs) {
                parts[task] = state;
            } else {
                target[task] = convert<Target>(Reducer::finish(state));
            }
        }
    }
};

template <class Reducer, class Target, int OPERANDS, class Expression>
__global__ void __launch_bounds__(REDUCE_THREADS)
    reduce(typename Reducer::State* parts, Target* target, const __grid_constant__ Cut cut,
           const __grid_constant__ Bindings bound, const __grid_constant__ ReduceWalk<OPERANDS> kept,
           const __grid_constant__ ReduceWalk<OPERANDS> reduced) {
    Share<Reducer> share(cut);
    auto state = Reducer::identity();
    if (share.task < cut.tasks) {
        auto first = kept.locate(share.output());
        auto state_at = [&](int64 index, bool one_axis) {
            auto offsets = first;
            if (one_axis) {
                reduced.advance(offsets, 0, index);
            } else {
                reduced.move(offsets, index);
            }
            return Reducer::lift(Expression::at(bound, offsets.of), index);
        };
        state = reduced.rank == 1 ? share.fold([&](int64 index) { return state_at(index, true); })
                                  : share.fold([&](int64 index) { return state_at(index, false); });
    }
    share.deliver(state, parts, target);
}

template <class Reducer, class Target>
__global__ void __launch_bounds__(REDUCE_THREADS)
    reduce_parts(typename Reducer::State* parts, Target* target, const __grid_constant__ Cut cut,
                 const typename Reducer::State* earlier) {
    Share<Reducer> share(cut);
    auto state = Reducer::identity();
    if (share.task < cut.tasks) {
        const auto* first = earlier + share.output();
        state = share.fold([&](int64 part) { return first[part * cut.outputs]; });
    }
    share.deliver(state, parts, target);
}
