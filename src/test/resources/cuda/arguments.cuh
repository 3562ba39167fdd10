// Compares the arguments that the host gives a kernel with the kernel's parameters, while it compiles.
#include "common/loop_nest.cuh"

struct NestFields;
struct Script;

// Whether so many bytes are a value of this type. Of the types below, the host gives only the part that is in use.
template <class T>
constexpr bool is_given_by(T*, int bytes) {
    return bytes == sizeof(T);
}

template <int OPERANDS, int MAX_RANK>
constexpr bool is_given_by(LoopNest<OPERANDS, MAX_RANK>*, int bytes) {
    return bytes <= sizeof(LoopNest<OPERANDS, MAX_RANK>) && bytes % ((1 + OPERANDS) * sizeof(int64)) == 0;
}

constexpr bool is_given_by(NestFields*, int bytes) { return bytes <= INTERPRETER_NEST_FIELDS * sizeof(int64); }

constexpr bool is_given_by(Script*, int bytes) { return bytes <= (2 + INTERPRETER_LINES) * sizeof(int64); }

template <int... BYTES, class... Parameters>
constexpr bool takes(void (*)(Parameters...)) {
    static_assert(sizeof...(BYTES) == sizeof...(Parameters), "The host gives another number of arguments");
    return (is_given_by(static_cast<Parameters*>(nullptr), BYTES) && ...);
}
