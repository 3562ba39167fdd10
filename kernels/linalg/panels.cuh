// What the two blocked factorisations share. A block of THREADS threads takes one matrix of order up to THREADS, and
// works on a padded, row-major copy in global memory, which the caches hold. It factorises a panel of WIDTH columns in
// registers, with a row for each thread, and then updates the rest from shared memory, in tiles of 4 x 4.
#pragma once

#include "common/lanes.cuh"
#include "common/packs.cuh"

constexpr int TILE = PANEL_TILE;

__device__ inline int whole_tiles(int length) { return (length + TILE - 1) / TILE * TILE; }

template <class T, int THREADS, int WIDTH>
struct Panel {
    // A thread's entries lie down a column. The padding keeps that free of bank conflicts.
    alignas(16) T at[WIDTH][THREADS + TILE];

    __device__ void set(int thread, const T (&entries)[WIDTH]) {
#pragma unroll
        for (int k = 0; k < WIDTH; k++) {
            at[k][thread] = entries[k];
        }
    }
};

// Reads the tiles that cover `width` entries, and zeros for the rest.
template <class T, int WIDTH>
__device__ void read_row(T (&entries)[WIDTH], const T* row, int width) {
#pragma unroll
    for (int first = 0; first < WIDTH; first += TILE) {
        auto pack = first < width ? load_pack<TILE>(row + first) : Pack<T, TILE>{};
#pragma unroll
        for (int j = 0; j < TILE; j++) {
            entries[first + j] = pack.of[j];
        }
    }
}

// Copies an n x n matrix through `filter(i, j, entry)`, and pads its rows with zeros. Returns whether all was finite.
template <class T, class Filter>
__device__ bool copy_matrix(const T* __restrict__ source, T* __restrict__ work, int n, int stride, Filter filter) {
    constexpr int IN_FLIGHT = 64 / sizeof(T);
    int j = threadIdx.x;
    bool finite = true;
    for (int top = 0; top < n && j < whole_tiles(n); top += IN_FLIGHT) {
        T entries[IN_FLIGHT];
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; i++) {
            entries[i] = top + i < n && j < n ? source[(top + i) * n + j] : T{};
        }
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; i++) {
            T entry = filter(top + i, j, entries[i]);
            finite &= is_finite(entry);
            if (top + i < n) {
                work[(top + i) * stride + j] = entry;
            }
        }
    }
    return __syncthreads_and(finite);
}

// Takes from the first `rows` of a tile the products of four columns of one panel and four of another.
template <bool CONJUGATE, class T, int THREADS, int WIDTH>
__device__ void update_tile(T* tile, int stride, int rows, const Panel<T, THREADS, WIDTH>& left, int top,
                            const Panel<T, THREADS, WIDTH>& right, int first) {
    Pack<T, TILE> entries[TILE];
#pragma unroll
    for (int i = 0; i < TILE; i++) {
        entries[i] = load_pack<TILE>(tile + min(i, rows - 1) * stride);
    }
#pragma unroll
    for (int k = 0; k < WIDTH; k++) {
        auto down = load_pack<TILE>(&left.at[k][top]);
        auto across = load_pack<TILE>(&right.at[k][first]);
#pragma unroll
        for (int i = 0; i < TILE; i++) {
#pragma unroll
            for (int j = 0; j < TILE; j++) {
                T factor = CONJUGATE ? conjugate(across.of[j]) : across.of[j];
                entries[i].of[j] = minus_product(entries[i].of[j], down.of[i], factor);
            }
        }
    }
#pragma unroll
    for (int i = 0; i < TILE; i++) {
        if (i < rows) {
            store_pack(tile + i * stride, entries[i]);
        }
    }
}
