// What the vendors' LU routines need before and after them. In each kernel a thread handles one element.
#include "walk.cuh"

// The routines report nothing for NaN or infinity. This marks the matrices that hold one, and clears the element so
// that the routine works on numbers. The statuses start at zero, and every writer stores the same value.
template <class T>
__global__ void screen(T* matrices, int* status, int64 count, int64 elements_per_matrix) {
    int64 index = global_thread();
    if (index < count && !is_finite(matrices[index])) {
        matrices[index] = T{};
        status[index / elements_per_matrix] = STATUS_NON_FINITE;
    }
}

// Batched routines take an array of addresses, in device memory.
__global__ void fill_addresses(int64* addresses, int64 count, int64 first, int64 spacing) {
    int64 index = global_thread();
    if (index < count) {
        addresses[index] = first + index * spacing;
    }
}

// Turns getrf's `info` into statuses. It also keeps the 1-based pivots in range, because a factorisation that
// overflows compares NaNs, and the solve follows the pivots unchecked.
__global__ void settle(int* pivots, const int* info, int* status, int64 count, int64 order) {
    int64 index = global_thread();
    if (index >= count) {
        return;
    }
    pivots[index] = min(max(pivots[index], 1), static_cast<int>(order));
    int64 matrix = index / order;
    if (index % order == 0 && info[matrix] > 0 && status[matrix] == STATUS_OK) {
        status[matrix] = STATUS_SINGULAR;
    }
}

template <class T>
__global__ void blank_failed(T* solutions, const int* status, int64 count, int64 elements_per_matrix) {
    int64 index = global_thread();
    if (index < count && status[index / elements_per_matrix] != STATUS_OK) {
        solutions[index] = not_a_number<T>();
    }
}
