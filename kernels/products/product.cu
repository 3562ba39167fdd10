// C = A B for a batch of row-major matrices with few columns, for which cuBLAS's tiles are mostly empty.
//
// A thread computes ROWS rows and PACKS packs of WIDE columns, straight from global memory: the threads of a matrix are
// neighbours, so the cache serves all but the first of them. Their rows and packs interleave, which keeps a warp's
// accesses together. A is read DEEP elements at a time. Each sum runs in the order of its terms, whatever the tile.
#include "common/loop_nest.cuh"
#include "common/packs.cuh"

// `down` and `across` count a matrix's threads.
struct ProductShape {
    int64 rows, depth, columns, down, across;
};

// The loop nest finds A, B and C.
template <class T, int ROWS, int PACKS, int WIDE, int DEEP>
__global__ void __launch_bounds__(PRODUCT_THREADS)
    product(const T* __restrict__ all_a, const T* __restrict__ all_b, T* __restrict__ all_c, int64 count,
            ProductShape shape, const __grid_constant__ LoopNest<3> batch) {
    int64 line = global_thread() / shape.across, item = line / shape.down;
    if (item >= count) {
        return;
    }
    int depth = static_cast<int>(shape.depth), columns = static_cast<int>(shape.columns);
    int64 top = line - item * shape.down;
    int left = static_cast<int>(global_thread() - line * shape.across) * WIDE;
    int pack_spacing = static_cast<int>(shape.across) * WIDE;
    auto offsets = batch.locate(item);

    // A tile that overhangs the matrix reads its first row or pack again.
    const T* a_rows[ROWS];
    const T* b_packs[PACKS];
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
        int64 row = top + i * shape.down;
        a_rows[i] = all_a + offsets.of[0] + (row < shape.rows ? row : top) * depth;
    }
#pragma unroll
    for (int pack = 0; pack < PACKS; pack++) {
        int column = left + pack * pack_spacing;
        b_packs[pack] = all_b + offsets.of[1] + (column < columns ? column : left);
    }

    Pack<T, WIDE> sums[ROWS][PACKS] = {};
#pragma unroll(DEEP < 4 ? 4 / DEEP : 2)
    for (int first = 0; first < depth; first += DEEP) {
        Pack<T, DEEP> a[ROWS];
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            a[i] = load_pack<DEEP>(a_rows[i] + first);
        }
#pragma unroll
        for (int k = 0; k < DEEP; k++) {
#pragma unroll
            for (int pack = 0; pack < PACKS; pack++) {
                auto b = load_pack<WIDE>(b_packs[pack] + (first + k) * columns);
#pragma unroll
                for (int index = 0; index < ROWS * WIDE; index++) {
                    T& sum = sums[index / WIDE][pack].of[index % WIDE];
                    sum = plus_product(sum, a[index / WIDE].of[k], b.of[index % WIDE]);
                }
            }
        }
    }

#pragma unroll
    for (int index = 0; index < ROWS * PACKS; index++) {
        int64 row = top + index / PACKS * shape.down;
        int column = left + index % PACKS * pack_spacing;
        if (row < shape.rows && column < columns) {
            store_pack(all_c + offsets.of[2] + row * columns + column, sums[index / PACKS][index % PACKS]);
        }
    }
}
