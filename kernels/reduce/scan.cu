// Running sums or products along lines of any stride, in a fixed order.
//
// A line is cut into parts of `span`, and each (part, line) is a task for a squad. The squad takes as many adjacent
// elements as it has members, scans them with shuffles, and carries their total into the next round. A squad of one
// walks its part alone, which suits columns: its neighbours then read the neighbouring columns.
//
// Lines of several parts take two calls. The first only writes each task's total, as [part][line]. In the second, a
// task starts from the totals of the parts before it, of which there are no more than it has elements.
#include "common/team.cuh"
#include "reduce/reducers.cuh"

template <class Reducer, class Source, class Total, class Target>
__global__ void scan(const Source* __restrict__ source, Target* __restrict__ target, typename Reducer::State* totals,
                     int64 totals_only, int64 lines, int64 tasks, int64 length, int64 span, int64 squad_size,
                     int64 source_stride, int64 target_stride, const __grid_constant__ LoopNest<2> starts) {
    using State = typename Reducer::State;
    Squad squad(squad_size);
    int64 task = squad.number();
    if (task >= tasks) {
        return;
    }
    int64 line = task % lines;
    int64 part = task / lines;
    int64 end = min((part + 1) * span, length);
    auto offsets = starts.locate(line);
    auto state_at = [&](int64 index) {
        return Reducer::lift(convert<Total>(source[offsets.of[0] + index * source_stride]), index);
    };
    auto join = [](State a, State b) { return Reducer::join(a, b); };

    State carry = Reducer::identity();
    if (totals_only) {
        for (int64 index = part * span + squad.member; index < end; index += squad.size) {
            carry = join(carry, state_at(index));
        }
        carry = squad.fold(carry, join);
        if (squad.member == 0) {
            totals[task] = carry;
        }
        return;
    }

    for (int64 earlier = squad.member; earlier < part; earlier += squad.size) {
        carry = join(carry, totals[earlier * lines + line]);
    }
    carry = squad.fold(carry, join);
    for (int64 first = part * span; first < end; first += squad.size) {
        int64 index = first + squad.member;
        State state = index < end ? state_at(index) : Reducer::identity();
        for (int distance = 1; distance < squad.size; distance *= 2) {
            State before = squad.from(max(squad.member - distance, 0), state);
            state = squad.member >= distance ? join(before, state) : state;
        }
        state = join(carry, state);
        if (index < end) {
            target[offsets.of[1] + index * target_stride] = convert<Target>(Reducer::finish(state));
        }
        carry = squad.from(squad.size - 1, state);
    }
}
