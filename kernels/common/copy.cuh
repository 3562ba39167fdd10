// A block's copy of bytes that lie anywhere.
#pragma once

#include "common/numbers.cuh"

struct alignas(16) Bytes16 {
    uint64 halves[2];
};

template <class Word>
__device__ void copy_words(const uint8* source, uint8* target, int size_bytes) {
    constexpr int WIDTH = sizeof(Word);
    int words = size_bytes / WIDTH;
    for (int word = threadIdx.x; word < words; word += blockDim.x) {
        reinterpret_cast<Word*>(target)[word] = reinterpret_cast<const Word*>(source)[word];
    }
    for (int byte = words * WIDTH + threadIdx.x; byte < size_bytes; byte += blockDim.x) {
        target[byte] = source[byte];
    }
}

// In the widest words to which both addresses are aligned, and then the bytes that are left over.
__device__ inline void copy_span(const uint8* source, uint8* target, int size_bytes) {
    uint64 both = reinterpret_cast<uint64>(source) | reinterpret_cast<uint64>(target);
    if (both % sizeof(Bytes16) == 0) {
        copy_words<Bytes16>(source, target, size_bytes);
    } else if (both % sizeof(uint32) == 0) {
        copy_words<uint32>(source, target, size_bytes);
    } else {
        copy_words<uint8>(source, target, size_bytes);
    }
}
