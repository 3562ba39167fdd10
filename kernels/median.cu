// The median of each SIZE x SIZE window of dense images, whose edges reflect: d c b a | a b c d | d c b a.
//
// A thread computes one pixel, in registers; neighbouring threads share their loads through the cache. It selects by
// forgetting: among just over half of the window, neither the least nor the greatest can be the median, so both are
// dropped and the next pixel is taken in, until one is left. NaN counts as the greatest.
#include "walk.cuh"

__device__ inline int64 reflected(int64 index, int64 length) {
    while (index < 0 || index >= length) {
        index = index < 0 ? -1 - index : 2 * length - 1 - index;
    }
    return index;
}

template <class T>
__device__ void order(T& low, T& high) {
    if (high < low || is_nan(low)) {
        exchange(low, high);
    }
}

template <class T, int SIZE>
__global__ void median(const T* __restrict__ source, T* __restrict__ target, int64 count, int64 rows, int64 columns) {
    int64 pixel = global_thread();
    if (pixel >= count) {
        return;
    }
    int64 column = pixel % columns;
    int64 row = pixel / columns % rows;
    const T* image = source + (pixel - row * columns - column);
    const T* window_rows[SIZE];
    int64 window_columns[SIZE];
#pragma unroll
    for (int step = 0; step < SIZE; step++) {
        window_rows[step] = image + reflected(row + step - SIZE / 2, rows) * columns;
        window_columns[step] = reflected(column + step - SIZE / 2, columns);
    }
    auto window = [&](int index) { return real_part(window_rows[index / SIZE][window_columns[index % SIZE]]); };

    constexpr int LAST = SIZE * SIZE / 2 + 1;
    decltype(window(0)) held[LAST + 1];
#pragma unroll
    for (int index = 0; index < LAST; index++) {
        held[index] = window(index);
    }
#pragma unroll
    for (int first = 0; first < LAST - 1; first++) {
        held[LAST] = window(LAST + first);
        order(held[first], held[LAST]);
#pragma unroll
        for (int index = first + 1; index < LAST; index++) {
            order(held[first], held[index]);
            order(held[index], held[LAST]);
        }
    }
    target[pixel] = convert<T>(held[LAST - 1]);
}
