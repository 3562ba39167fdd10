// The median of each SIZE x SIZE window of dense images, whose edges reflect: d c b a | a b c d | d c b a.
//
// A thread computes STRIP pixels, one below the other, in registers; neighbouring threads share their loads through the
// cache. NaN counts as the greatest.
#include "common/loop_nest.cuh"

__device__ inline int64 reflected(int64 index, int64 length) {
    while (index < 0 || index >= length) {
        index = index < 0 ? -1 - index : 2 * length - 1 - index;
    }
    return index;
}

template <class T>
__device__ T lesser(T a, T b) {
    return b < a || is_nan(a) ? b : a;
}

template <class T>
__device__ T greater(T a, T b) {
    return b < a || is_nan(a) ? a : b;
}

#if __CUDA_ARCH__ >= 800
__device__ inline float lesser(float a, float b) { return fminf(a, b); }

__device__ inline float greater(float a, float b) {
    float result;
    asm("max.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
    return result;
}
#endif

template <class T>
__device__ void order(T& low, T& high) {
    T least = lesser(low, high);
    high = greater(low, high);
    low = least;
}

template <class T>
__device__ T middle(T a, T b, T c) {
    return greater(lesser(a, b), lesser(greater(a, b), c));
}

// Selects by forgetting: among just over half of the window, neither the least nor the greatest can be the median, so
// both are dropped and the next pixel is taken in, until one is left.
template <class T, int SIZE>
__device__ T median_of(const T (*window)[SIZE]) {
    constexpr int LAST = SIZE * SIZE / 2 + 1;
    T held[LAST + 1];
#pragma unroll
    for (int index = 0; index < LAST; index++) {
        held[index] = window[index / SIZE][index % SIZE];
    }
#pragma unroll
    for (int first = 0; first < LAST - 1; first++) {
        held[LAST] = window[(LAST + first) / SIZE][(LAST + first) % SIZE];
        order(held[first], held[LAST]);
#pragma unroll
        for (int index = first + 1; index < LAST; index++) {
            order(held[first], held[index]);
            order(held[index], held[LAST]);
        }
    }
    return held[LAST - 1];
}

// Three sorted rows leave three candidates. The compiler sorts a row once for the three windows that have it.
template <class T>
__device__ T median_of(const T (*window)[3]) {
    T low[3], mid[3], high[3];
#pragma unroll
    for (int i = 0; i < 3; i++) {
        low[i] = window[i][0], mid[i] = window[i][1], high[i] = window[i][2];
        order(low[i], mid[i]);
        order(mid[i], high[i]);
        order(low[i], mid[i]);
    }
    return middle(greater(greater(low[0], low[1]), low[2]), middle(mid[0], mid[1], mid[2]),
                  lesser(lesser(high[0], high[1]), high[2]));
}

template <class T, int SIZE, int STRIP>
__global__ void median(const T* __restrict__ source, T* __restrict__ target, int64 threads, int64 rows, int64 columns) {
    constexpr int HEIGHT = STRIP + SIZE - 1;
    if (global_thread() >= threads) {
        return;
    }
    int64 strips = (rows + STRIP - 1) / STRIP;
    int64 strip = global_thread() / columns, column = global_thread() % columns;
    int64 image = strip / strips * rows * columns, top = strip % strips * STRIP, first = top - SIZE / 2;
    const T* window_columns[SIZE];
#pragma unroll
    for (int j = 0; j < SIZE; j++) {
        window_columns[j] = source + image + reflected(column + j - SIZE / 2, columns);
    }

    decltype(real_part(T{})) pixels[HEIGHT][SIZE];
    auto read = [&](auto row_at) {
#pragma unroll
        for (int i = 0; i < HEIGHT; i++) {
            int64 offset = row_at(first + i) * columns;
#pragma unroll
            for (int j = 0; j < SIZE; j++) {
                pixels[i][j] = real_part(window_columns[j][offset]);
            }
        }
    };
    // Away from the edges no branch comes between the loads, so they are in flight together.
    if (first >= 0 && first + HEIGHT <= rows) {
        read([](int64 row) { return row; });
    } else {
        read([&](int64 row) { return reflected(row, rows); });
    }
    target += image + top * columns + column;
    int height = static_cast<int>(min(rows - top, static_cast<int64>(STRIP)));
#pragma unroll
    for (int i = 0; i < STRIP; i++) {
        T result = convert<T>(median_of(pixels + i));
        if (i < height) {
            target[i * columns] = result;
        }
    }
}
