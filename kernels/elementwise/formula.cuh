// The kinds of term in a formula: the device's half of Term.java.
//
// For a formula's own kernel, the host writes a struct whose `at` has a line for each term, so the compiler sees one
// straight-line function. What varies between calls stays out of it: addresses and constants come in Bindings, and
// strides in a LoopNest. Until that kernel is compiled, interpreter.cuh calls the same functions term by term.
//
// Whatever includes this file is compiled with --fmad=false. Each operation then rounds as it is written, whatever
// comes before and after it, so a formula gives the same bits compiled, interpreted and cut into several.
#pragma once

#include "common/loop_nest.cuh"
#include "common/packs.cuh"
#include "elementwise/operators.cuh"

struct Bindings {
    const void* operands[MAX_OPERANDS];
    double constants[MAX_CONSTANTS];

    // After each branch of a formula, the compiler reads a parameter again, and repeats all that depends on it. It
    // would leave out a plain copy.
    __device__ Bindings in_registers() const {
        Bindings copy;
#pragma unroll
        for (int operand = 0; operand < MAX_OPERANDS; operand++) {
            copy.operands[operand] = operands[operand];
        }
#pragma unroll
        for (int place = 0; place < MAX_CONSTANTS; place++) {
            copy.constants[place] = constants[place];
        }
        return copy;
    }
};

namespace term {

template <class T>
__device__ T load(const Bindings& bound, const int64* offsets, int operand) {
    return static_cast<const T*>(bound.operands[operand])[offsets[operand]];
}

// One whose element a formula reads at its own position.
template <class T, int NUMBER>
struct Operand {
    using Type = T;
    static constexpr int PLACE = NUMBER;

    static __device__ const T* start(const Bindings& bound) { return static_cast<const T*>(bound.operands[PLACE]); }
};

template <int COUNT, class One>
struct Elements {
    Pack<typename One::Type, COUNT> elements;
};

// Some elements of each such operand, for a kernel that reads them in a way of its own.
template <int COUNT, class... Operands>
struct Loaded : Elements<COUNT, Operands>... {
    template <class Visit>
    __device__ void each(Visit visit) {
        (visit(Operands{}, Elements<COUNT, Operands>::elements), ...);
    }

    // What a formula takes as its `load`.
    __device__ auto at(int index) const {
        return [this, index](auto one) {
            return static_cast<const Elements<COUNT, decltype(one)>*>(this)->elements.of[index];
        };
    }
};

template <class T>
__device__ T constant(const Bindings& bound, int place) {
    return convert<T>(bound.constants[place]);
}

// One of a job's own numbers, from a table that has it as a Word. A constant says where.
template <class T, class Word>
__device__ T argument(const Bindings& bound, const int64* offsets, int operand, int place) {
    const Word* table = static_cast<const Word*>(bound.operands[operand]) + offsets[operand];
    return convert<T>(table[static_cast<int>(bound.constants[place])]);
}

// Follows an index along an axis whose length and stride are two constants. Out of range, it reads nothing.
template <class T>
__device__ T lookup(const Bindings& bound, const int64* offsets, int operand, int place, int64 index) {
    int64 length = static_cast<int64>(bound.constants[place]);
    int64 stride = static_cast<int64>(bound.constants[place + 1]);
    const T* start = static_cast<const T*>(bound.operands[operand]) + offsets[operand];
    return index >= 0 && index < length ? start[index * stride] : T{};
}

template <class T, class Operator, class... Arguments>
__device__ T apply(Arguments... arguments) {
    return convert<T>(Operator::of(arguments...));
}

// A formula's result, with a side output that is not written yet. So a thread can read several elements before it
// writes any, and can drop one that it has computed twice.
template <class Result, class T>
struct Beside {
    Result result;
    T* place;
    T value;
};

template <class Result, class T>
__device__ Beside<Result, T> beside(Result result, const Bindings& bound, const int64* offsets, int operand, T value) {
    return {result, static_cast<T*>(const_cast<void*>(bound.operands[operand])) + offsets[operand], value};
}

// Writes any side outputs, and returns the result alone.
template <class Result>
__device__ Result settle(Result result) {
    return result;
}

template <class Result, class T>
__device__ auto settle(Beside<Result, T> both) {
    *both.place = both.value;
    return settle(both.result);
}

}  // namespace term

// With each operand read where it lies.
template <class Formula>
__device__ auto evaluate(const Bindings& bound, const int64* offsets) {
    return Formula::at(bound, offsets, [&](auto operand) { return operand.start(bound)[offsets[operand.PLACE]]; });
}
