// Evaluates any formula term by term, so that a new one can run before its own kernel is compiled.
//
// The host writes `Routines` once, from its table of operators: switches with a case for each kind of term in each
// dtype. A formula arrives among the kernel's parameters, as a script with a line for each term. A line names its
// routine, and the slots of the thread's local memory that hold its arguments and its result.
//
// An interpreting kernel takes the parameters of the kernel that it stands in for, and then what that one has in its
// name.
#pragma once

#include "elementwise/formula.cuh"

// Room for a value of any type that is no larger. It moves by words, since memcpy alone would move bytes.
template <int BYTES>
struct alignas(16) Cell {
    uint32 words[BYTES / sizeof(uint32)];

    template <class T>
    struct Words {
        static_assert(sizeof(T) <= BYTES);
        uint32 of[(sizeof(T) + sizeof(uint32) - 1) / sizeof(uint32)];
    };

    template <class T>
    __device__ T get() const {
        Words<T> own;
        for (int word = 0; word < sizeof(own) / sizeof(uint32); word++) {
            own.of[word] = words[word];
        }
        T value;
        memcpy(&value, &own, sizeof(T));
        return value;
    }

    template <class T>
    __device__ void set(T value) {
        Words<T> own = {};
        memcpy(&own, &value, sizeof(T));
        for (int word = 0; word < sizeof(own) / sizeof(uint32); word++) {
            words[word] = own.of[word];
        }
    }
};

using Slot = Cell<sizeof(complex128)>;

struct alignas(8) Line {
    uint16 routine;
    uint8 result, operand, constant, arguments[3];
};

// After the `length` lines of the terms come those of the side outputs. Each has its size in the place of a routine.
struct Script {
    int64 operands, length, sides;
    Line lines[INTERPRETER_LINES];
};

__device__ inline void write_side(Line side, const Slot& value, const Bindings& bound, const int64* offsets) {
    uint8* place = static_cast<uint8*>(const_cast<void*>(bound.operands[side.operand]));
    place += offsets[side.operand] * side.routine;
#pragma unroll 1
    for (int byte = 0; byte < side.routine; byte++) {
        place[byte] = static_cast<uint8>(value.words[byte / sizeof(uint32)] >> byte % sizeof(uint32) * 8);
    }
}

// Writes the side outputs, and returns the last term.
template <class Routines>
__device__ __noinline__ Slot interpret(const Script& script, const Bindings& bound, const int64* offsets) {
    Slot slots[INTERPRETER_SLOTS];
    Line line;
    int length = static_cast<int>(script.length), place = 0;
#pragma unroll 1
    do {
        line = script.lines[place];
        Routines::run(line, slots, bound, offsets);
    } while (++place < length);
#pragma unroll 1
    for (; place < length + script.sides; place++) {
        write_side(script.lines[place], slots[script.lines[place].result], bound, offsets);
    }
    return slots[line.result];
}

// The fields of a LoopNest whose number of operands is not known until it runs.
struct NestFields {
    int64 of[INTERPRETER_NEST_FIELDS];
};

// LoopNest's functions on those.
struct AnyNest {
    using Offsets = OperandOffsets<MAX_OPERANDS + 1>;

    const int64* fields;
    int operands;

    __device__ AnyNest(const NestFields& fields, int64 operands)
        : fields(fields.of), operands(static_cast<int>(operands)) {}

    __device__ int rank() const { return static_cast<int>(fields[0]); }

    __device__ Offsets start() const {
        Offsets offsets = {};
#pragma unroll 1
        for (int operand = 0; operand < operands; operand++) {
            offsets.of[operand] = fields[1 + operand];
        }
        return offsets;
    }

    __device__ int64 move(Offsets& offsets, int64 index, int watched = 0) const {
        int64 along = 0;
#pragma unroll 1
        for (int axis = rank() - 1; axis > 0; axis--) {
            int64 length = axis_at(axis)[0], outer = index / length, steps = index - outer * length;
            advance(offsets, axis, steps);
            along = axis == watched ? steps : along;
            index = outer;
        }
        advance(offsets, 0, index);
        return watched == 0 ? index : along;
    }

    __device__ void advance(Offsets& offsets, int axis, int64 steps) const {
#pragma unroll 1
        for (int operand = 0; operand < operands; operand++) {
            offsets.of[operand] += steps * axis_at(axis)[1 + operand];
        }
    }

    // Its length, and then its strides.
    __device__ const int64* axis_at(int axis) const { return fields + (1 + axis) * (1 + operands); }
};

// Types, of which a number picks one when the kernel runs.
template <class... Types>
struct OneOf {
    // Calls `action` with a value of that type.
    template <class Action>
    static __device__ void with(int64 chosen, Action action) {
        int place = 0;
        ((place++ == chosen ? action(Types{}) : void()), ...);
    }
};
