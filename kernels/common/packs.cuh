// Adjacent elements that move in the widest accesses that their size allows.
#pragma once

template <class T, int COUNT>
struct alignas((COUNT & -COUNT) * sizeof(T) < 16 ? (COUNT & -COUNT) * sizeof(T) : 16) Pack {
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

// The same for elements of any size. The compiler would move those that are narrower than a word a few at a time.
template <int COUNT, class T>
__device__ Pack<T, COUNT> load_words(const T* first) {
    if constexpr (sizeof(T) < 4 && COUNT * sizeof(T) >= 4) {
        auto words = load_pack<COUNT * sizeof(T) / 4>(reinterpret_cast<const unsigned*>(first));
        Pack<T, COUNT> pack;
        memcpy(&pack, &words, sizeof(pack));
        return pack;
    } else {
        return load_pack<COUNT>(first);
    }
}

template <int COUNT, class T>
__device__ void store_words(T* first, Pack<T, COUNT> pack) {
    if constexpr (sizeof(T) < 4 && COUNT * sizeof(T) >= 4) {
        Pack<unsigned, COUNT * sizeof(T) / 4> words;
        memcpy(&words, &pack, sizeof(pack));
        store_pack(reinterpret_cast<unsigned*>(first), words);
    } else {
        store_pack(first, pack);
    }
}

// The shared memory that the call asked for, aligned for any pack.
__device__ inline char* shared_memory() {
    extern __shared__ Pack<char, 16> dynamic_memory[];
    return dynamic_memory[0].of;
}
