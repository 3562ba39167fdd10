// Adjacent elements that move in the widest accesses that their size allows.
#pragma once

template <class T, int COUNT>
struct alignas(COUNT * sizeof(T) < 16 ? COUNT * sizeof(T) : 16) Pack {
    T of[COUNT];
};

template <int COUNT, class T>
__device__ Pack<T, COUNT> load_pack(const T* first) {
    return *reinterpret_cast<const Pack<T, COUNT>*>(first);
}

template <int COUNT, class T>
__device__ void store_pack(T* first, Pack<T, COUNT> pack) {
    *reinterpret_cast<Pack<T, COUNT>*>(first) = pack;
}

// The shared memory that the call asked for, aligned for any pack.
__device__ inline char* shared_memory() {
    extern __shared__ Pack<char, 16> dynamic_memory[];
    return dynamic_memory[0].of;
}
