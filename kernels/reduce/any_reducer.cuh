// A reducer and a target's dtype that are chosen when the kernel runs, for the kernels that stand in for all others.
#pragma once

#include "elementwise/interpreter.cuh"
#include "reduce/reducers.cuh"

using AnyState = Cell<REDUCE_STATE_BYTES>;

// `chosen` is a place among Reducers, and `dtype` one among Types.
template <class Reducers, class Types>
struct AnyReducer {
    using State = AnyState;

    int64 chosen, dtype;

    __device__ State identity() const {
        return state_of([](auto reducer) { return reducer.identity(); });
    }

    __device__ State lift(Slot x, int64 position) const {
        return state_of(
            [&](auto reducer) { return reducer.lift(x.get<typename decltype(reducer)::Element>(), position); });
    }

    __device__ State join(State a, State b) const { return join_by(*this, a, b); }

    // In memory a state has its own size, so that one pass can be interpreted and the next compiled.
    __device__ State read(const void* states, int64 place) const {
        return state_of([&](auto reducer) { return static_cast<const Own<decltype(reducer)>*>(states)[place]; });
    }

    __device__ void write(State state, void* states, int64 place) const {
        Reducers::with(chosen, [&](auto reducer) {
            static_cast<Own<decltype(reducer)>*>(states)[place] = state.get<Own<decltype(reducer)>>();
        });
    }

    __device__ void finish(State state, void* target, int64 place) const {
        Reducers::with(chosen, [&](auto reducer) {
            store(dtype, target, place, reducer.finish(state.get<Own<decltype(reducer)>>()));
        });
    }

   private:
    template <class Reducer>
    using Own = typename Reducer::State;

    template <class Make>
    __device__ State state_of(Make make) const {
        State state = {};
        Reducers::with(chosen, [&](auto reducer) { state.set(make(reducer)); });
        return state;
    }

    static __device__ __noinline__ State join_by(AnyReducer any, State a, State b) {
        return any.state_of([&](auto reducer) {
            return reducer.join(a.get<Own<decltype(reducer)>>(), b.get<Own<decltype(reducer)>>());
        });
    }

    template <class Result>
    static __device__ __noinline__ void store(int64 dtype, void* target, int64 place, Result result) {
        Types::with(dtype,
                    [&](auto type) { static_cast<decltype(type)*>(target)[place] = convert<decltype(type)>(result); });
    }
};
