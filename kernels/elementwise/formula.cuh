// Element-wise expressions as types: the device's half of Formula.java.
//
// The host spells a tree of these nodes as a template argument, so the compiler sees one straight-line function. What
// varies between calls stays out of the type: addresses and constants come in Bindings, and strides in a LoopNest.
#pragma once

#include "common/loop_nest.cuh"
#include "elementwise/operators.cuh"

// The limits are those of Formula.java.
struct Bindings {
    const void* operands[7];
    double constants[16];
};

template <class T, int OPERAND>
struct Load {
    static __device__ T at(const Bindings& bound, const int64* offsets) {
        return static_cast<const T*>(bound.operands[OPERAND])[offsets[OPERAND]];
    }
};

template <int OPERAND>
struct Position {
    static __device__ int64 at(const Bindings&, const int64* offsets) { return offsets[OPERAND]; }
};

template <class T, int CONSTANT>
struct Constant {
    static __device__ T at(const Bindings& bound, const int64*) { return convert<T>(bound.constants[CONSTANT]); }
};

// Follows an index along an axis whose length and stride are two constants. Out of range, it reads nothing.
template <class T, int OPERAND, int CONSTANT, class Index>
struct Lookup {
    static __device__ T at(const Bindings& bound, const int64* offsets) {
        int64 index = Index::at(bound, offsets);
        int64 length = static_cast<int64>(bound.constants[CONSTANT]);
        int64 stride = static_cast<int64>(bound.constants[CONSTANT + 1]);
        const T* start = static_cast<const T*>(bound.operands[OPERAND]) + offsets[OPERAND];
        return index >= 0 && index < length ? start[index * stride] : T{};
    }
};

template <class T, class Operator, class... Arguments>
struct Apply {
    static __device__ T at(const Bindings& bound, const int64* offsets) {
        return convert<T>(Operator::of(Arguments::at(bound, offsets)...));
    }
};
