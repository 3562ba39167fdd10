// One pass of a reduction of a formula over any axes, in a fixed order and without atomics.
//
// `kept` finds the first element of each output, and `reduced` the `length` elements that fold into it. Those are cut
// into parts of `span`, and each (part, output) is a task for `group` threads: thread m folds elements m, m + group,
// ... of the part, and a tree joins the threads' states. With several parts, the tasks' states are
// written as [part][output], and `reduce_parts` folds those in the same way.
//
// The order depends only on `length`, `span` and `group`, which the host derives from one job's shape. `across` changes
// only which threads are neighbours: those of adjacent outputs, for a reduction down columns, or those of adjacent
// elements, for one along rows. Either way a warp reads adjacent memory.
#include "common/lanes.cuh"
#include "common/overlap.cuh"
#include "reduce/any_reducer.cuh"

// How many elements a thread joins before it adds them to its total. Several axes take more registers for each.
constexpr int BATCH_ON_ONE_AXIS = 8, BATCH_ON_MORE_AXES = 4;

// Two of them must fit the 4 KiB of a kernel's parameters.
template <int OPERANDS>
using ReduceNest =
    LoopNest<OPERANDS, (OPERANDS <= REDUCE_OPERANDS_AT_ANY_RANK ? MAX_NEST_RANK : REDUCE_RANK_WITH_ANY_OPERANDS)>;

struct Cut {
    int64 outputs, tasks, length, span, group, across, tasks_per_block;
    // If adjacent elements lie along an earlier axis of the outputs than the last, its length and the number of outputs
    // in one step along it. Tasks then take that axis first. Otherwise the second is 1.
    int64 adjacent_length, adjacent_step;
    // The blocks that earlier calls of this pass have had.
    int64 skipped_blocks;
};

// The share of one thread.
template <class Reducer>
struct Share {
    using State = typename Reducer::State;
    static_assert(sizeof(State) <= REDUCE_STATE_BYTES);

    const Cut& cut;
    Reducer reducer;
    int group, tasks_per_block, member;
    int64 task;

    __device__ explicit Share(const Cut& cut, Reducer reducer = {})
        : cut(cut),
          reducer(reducer),
          group(static_cast<int>(cut.group)),
          tasks_per_block(static_cast<int>(cut.tasks_per_block)),
          member(cut.across ? threadIdx.x / tasks_per_block : threadIdx.x & (group - 1)),
          task((cut.skipped_blocks + blockIdx.x) * tasks_per_block +
               (cut.across ? threadIdx.x - member * tasks_per_block : over(threadIdx.x, group))) {}

    // The last warp of a block may have threads to spare.
    __device__ bool has_task() const { return task < cut.tasks && member < group; }

    static __device__ int over(int count, int power_of_two) { return count >> (__ffs(power_of_two) - 1); }

    __device__ int64 part() const { return has_other_parts() ? task / cut.outputs : 0; }

    __device__ int64 output() const {
        int64 number = task - part() * cut.outputs;
        if (cut.adjacent_step == 1) {
            return number;
        }
        int64 line = number / cut.adjacent_length, outer = line / cut.adjacent_step;
        return (outer * cut.adjacent_length + number - line * cut.adjacent_length) * cut.adjacent_step + line -
               outer * cut.adjacent_step;
    }

    // Among the parts' states, or the results.
    __device__ int64 place() const { return cut.adjacent_step == 1 ? task : part() * cut.outputs + output(); }

    // Takes BATCH elements at a time, so that as many loads are in flight. A short batch reads its last element again,
    // but `lift` gets each element only once.
    template <int BATCH, class ReadAt, class Lift>
    __device__ State fold(ReadAt read_at, Lift lift) const {
        int64 start = part() * cut.span;
        int length = static_cast<int>(min(cut.span, cut.length - start));
        State state = reducer.identity();
        auto take = [&](int first, bool whole) {
            decltype(read_at(start)) reads[BATCH];
#pragma unroll
            for (int step = 0; step < BATCH; step++) {
                int index = first + step * group;
                reads[step] = read_at(start + (whole ? index : min(index, length - 1)));
            }
            State states[BATCH];
#pragma unroll
            for (int step = 0; step < BATCH; step++) {
                int index = first + step * group;
                states[step] = whole || index < length ? lift(reads[step], start + index) : reducer.identity();
            }
#pragma unroll
            for (int step = 1; step < BATCH; step++) {
                states[0] = reducer::join_few<Reducer>(states[0], states[step]);
            }
            state = reducer.join(state, states[0]);
        };
        int first = member;
#pragma unroll 1
        for (; first + (BATCH - 1) * group < length; first += BATCH * group) {
            take(first, true);
        }
        if (first < length) {
            take(first, false);
        }
        return state;
    }

    // The same joins in the same order, one element at a time, which makes far less code.
    template <class StateAt>
    __device__ State fold_singly(int batch, StateAt state_at) const {
        int64 start = part() * cut.span;
        int length = static_cast<int>(min(cut.span, cut.length - start));
        State state = reducer.identity();
#pragma unroll 1
        for (int first = member; first < length; first += batch * group) {
            State batched = reducer.identity();
#pragma unroll 1
            for (int step = 0; step < batch; step++) {
                int index = first + step * group;
                State read = index < length ? state_at(start + index) : reducer.identity();
                batched = step == 0 ? read : reducer.join(batched, read);
            }
            state = reducer.join(state, batched);
        }
        return state;
    }

    // Joins the group's states. Its first member gets the whole.
    __device__ State joined(State state) const {
        __shared__ State states[REDUCE_THREADS];
        int member_spacing = cut.across ? tasks_per_block : 1;
        int half = group / 2;
        for (; 2 * half * member_spacing > WARP; half /= 2) {
            if (member >= half && member < 2 * half) {
                states[threadIdx.x] = state;
            }
            __syncthreads();
            if (member < half) {
                state = reducer.join(state, states[threadIdx.x + half * member_spacing]);
            }
        }
        for (; half > 0; half /= 2) {
            state = reducer.join(state, Lanes<WARP>::from(threadIdx.x + half * member_spacing, state));
        }
        return state;
    }

    __device__ bool writes() const { return member == 0 && task < cut.tasks; }

    __device__ bool has_other_parts() const { return cut.tasks > cut.outputs; }

    // Writes the group's result, or its state if there are other parts.
    template <class Target>
    __device__ void deliver(State own, State* parts, Target* target) const {
        State state = joined(own);
        if (writes()) {
            if (has_other_parts()) {
                parts[place()] = state;
            } else {
                target[place()] = convert<Target>(reducer.finish(state));
            }
        }
    }
};

// RANK is that of `reduced` if it is 1 or 2, which saves a loop for each element, and else 0. With two axes, each
// element takes a division in the type Index. FIXED and DENSE describe the last axis, as in LoopNest::advance, and
// OUTER_FIXED all the others.
//
// A thread folds its own elements by OwnReducer, which may have fewer bits if they are small integers.
template <class Reducer, class OwnReducer, class Target, int OPERANDS, int RANK, class Index, unsigned OUTER_FIXED,
          unsigned FIXED, unsigned DENSE, class Formula>
__global__ void __launch_bounds__(REDUCE_THREADS)
    reduce(typename Reducer::State* parts, Target* target, const __grid_constant__ Cut cut,
           const __grid_constant__ Bindings bound, const __grid_constant__ ReduceNest<OPERANDS> kept,
           const __grid_constant__ ReduceNest<OPERANDS> reduced) {
    Share<Reducer> share(cut);
    await_earlier_kernel();
    auto state = Reducer::identity();
    if (share.has_task()) {
        auto first = kept.locate(share.output());
        auto read_at = [&](int64 index) {
            auto offsets = first;
            if (RANK == 1) {
                reduced.template advance<FIXED, DENSE>(offsets, 0, index);
            } else if (RANK == 2) {
                auto position = static_cast<Index>(index), length = static_cast<Index>(reduced.axes[1].length);
                Index outer = position / length;
                reduced.template advance<OUTER_FIXED>(offsets, 0, outer);
                reduced.template advance<FIXED, DENSE>(offsets, 1, position - outer * length);
            } else {
                reduced.move(offsets, index);
#pragma unroll
                for (int operand = 0; operand < OPERANDS; operand++) {
                    bool stays = (OUTER_FIXED & FIXED) >> operand & 1;
                    offsets.of[operand] = stays ? first.of[operand] : offsets.of[operand];
                }
            }
            return evaluate<Formula>(bound, offsets.of);
        };
        auto lift = [](auto read, int64 index) { return OwnReducer::lift(term::settle(read), index); };
        state = Reducer::widened(
            Share<OwnReducer>(cut).template fold<(RANK == 1 ? BATCH_ON_ONE_AXIS : BATCH_ON_MORE_AXES)>(read_at, lift));
    }
    share.deliver(state, parts, target);
}

template <class Reducer, class Target>
__global__ void __launch_bounds__(REDUCE_THREADS)
    reduce_parts(typename Reducer::State* parts, Target* target, const __grid_constant__ Cut cut,
                 const typename Reducer::State* earlier) {
    Share<Reducer> share(cut);
    await_earlier_kernel();
    auto state = Reducer::identity();
    if (share.has_task()) {
        const auto* first = earlier + share.output();
        state = share.template fold<BATCH_ON_ONE_AXIS>([&](int64 part) { return first[part * cut.outputs]; },
                                                       [](auto read, int64) { return read; });
    }
    share.deliver(state, parts, target);
}

// Share's `deliver`, for an AnyReducer.
template <class Reducer>
__device__ void deliver_any(const Share<Reducer>& share, AnyState own, void* parts, void* target) {
    AnyState state = share.joined(own);
    if (share.writes()) {
        if (share.has_other_parts()) {
            share.reducer.write(state, parts, share.place());
        } else {
            share.reducer.finish(state, target, share.place());
        }
    }
}

// Stands in for any `reduce`. The two numbers pick its reducer from Reducers, and its target's dtype from Types.
template <class Routines, class Reducers, class Types>
__global__ void __launch_bounds__(REDUCE_THREADS, 2)
    interpret_reduce(void* parts, void* target, const __grid_constant__ Cut cut, const __grid_constant__ Bindings bound,
                     const __grid_constant__ NestFields kept_fields, const __grid_constant__ NestFields reduced_fields,
                     int64 chosen, int64 dtype, const __grid_constant__ Script script) {
    Share<AnyReducer<Reducers, Types>> share(cut, {chosen, dtype});
    auto state = share.reducer.identity();
    if (share.has_task()) {
        AnyNest kept(kept_fields, script.operands), reduced(reduced_fields, script.operands);
        auto offsets = kept.start();
        kept.move(offsets, share.output());
        auto first = offsets;
        state = share.fold_singly(reduced.rank() == 1 ? BATCH_ON_ONE_AXIS : BATCH_ON_MORE_AXES, [&](int64 index) {
#pragma unroll 1
            for (int operand = 0; operand < reduced.operands; operand++) {
                offsets.of[operand] = first.of[operand];
            }
            reduced.move(offsets, index);
            return share.reducer.lift(interpret<Routines>(script, bound, offsets.of), index);
        });
    }
    deliver_any(share, state, parts, target);
}

// Stands in for any `reduce_parts`.
template <class Reducers, class Types>
__global__ void __launch_bounds__(REDUCE_THREADS)
    interpret_parts(void* parts, void* target, const __grid_constant__ Cut cut, const void* earlier, int64 chosen,
                    int64 dtype) {
    Share<AnyReducer<Reducers, Types>> share(cut, {chosen, dtype});
    auto state = share.reducer.identity();
    if (share.has_task()) {
        state = share.fold_singly(BATCH_ON_ONE_AXIS, [&](int64 part) {
            return share.reducer.read(earlier, share.output() + part * cut.outputs);
        });
    }
    deliver_any(share, state, parts, target);
}
