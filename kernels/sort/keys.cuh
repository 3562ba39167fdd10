// Unsigned keys that order as real numbers do: the device's half of SortKeys.java. Kernels see an element only as its
// bits, so all the dtypes of one width share them.
#pragma once

#include "common/loop_nest.cuh"

__device__ inline uint32 as_register(uint8 bits) { return bits; }
__device__ inline uint32 as_register(uint16 bits) { return bits; }
__device__ inline uint32 as_register(uint32 bits) { return bits; }
__device__ inline uint64 as_register(uint64 bits) { return bits; }

template <class Bits>
using KeyOf = decltype(as_register(Bits{}));

// As the host gives them.
struct KeyFields {
    uint64 sign, infinity, flip;
};

template <class Bits>
struct SortKeys {
    using Key = KeyOf<Bits>;
    static constexpr Key TOP = Key{1} << (8 * sizeof(Bits) - 1);
    static constexpr Key LARGEST = TOP | (TOP - 1);

    // For integers, `float_sign` is 0 and no size exceeds `largest_size`. So one formula serves them and floats.
    Key sign, float_sign, largest_size, flip;

    __device__ explicit SortKeys(KeyFields fields)
        : sign(static_cast<Key>(fields.sign)),
          float_sign(fields.infinity == 0 ? 0 : TOP),
          largest_size(fields.infinity == 0 ? TOP : static_cast<Key>(fields.infinity)),
          flip(static_cast<Key>(fields.flip)) {}

    __device__ Key key_of(Bits bits) const {
        Key flipped = bits ^ flip;
        Key key = flipped & float_sign ? (0 - flipped) & LARGEST : flipped ^ sign;
        return (flipped & (TOP - 1)) > largest_size ? LARGEST : key;
    }

    // The reverse, for all but -0.0 and most NaNs.
    __device__ Bits bits_of(Key key) const {
        Key flipped = ~key & float_sign ? 0 - key : key ^ sign;
        return static_cast<Bits>(float_sign != 0 && key == TOP ? 0 : flipped ^ flip);
    }
};
