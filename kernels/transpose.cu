// Copies a batch of matrices whose columns are dense in the source and whose rows are dense in the target.
//
// A block moves one 32 x 32 tile through shared memory, so a warp both reads and writes adjacent elements. The tile's
// rows are padded by one element, which spreads a column over all the banks.
#include "walk.cuh"

constexpr int TILE = 32;
constexpr int TRANSPOSE_THREADS = 256;

template <class T>
__global__ void __launch_bounds__(TRANSPOSE_THREADS)
    transpose(const T* __restrict__ source, T* __restrict__ target, int64 rows, int64 columns,
              int64 source_column_stride, int64 target_row_stride, const __grid_constant__ Walk<2> batch) {
    __shared__ T tile[TILE][TILE + 1];
    int64 tiles_across = (columns + TILE - 1) / TILE;
    int64 tiles_down = (rows + TILE - 1) / TILE;
    int64 left = blockIdx.x % tiles_across * TILE;
    int64 top = blockIdx.x / tiles_across % tiles_down * TILE;
    auto offsets = batch.locate(blockIdx.x / tiles_across / tiles_down);
    int lane = threadIdx.x % TILE;

#pragma unroll
    for (int step = 0; step < TILE; step += TRANSPOSE_THREADS / TILE) {
        int column = step + threadIdx.x / TILE;
        if (top + lane < rows && left + column < columns) {
            tile[column][lane] = source[offsets.of[0] + (left + column) * source_column_stride + top + lane];
        }
    }
    __syncthreads();
#pragma unroll
    for (int step = 0; step < TILE; step += TRANSPOSE_THREADS / TILE) {
        int row = step + threadIdx.x / TILE;
        if (top + row < rows && left + lane < columns) {
            target[offsets.of[1] + (top + row) * target_row_stride + left + lane] = tile[lane][row];
        }
    }
}
