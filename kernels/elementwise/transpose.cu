// Copies a batch of matrices whose columns are dense in the source and whose rows are dense in the target.
//
// A block moves one square tile through shared memory, so a warp both reads and writes adjacent elements. The tile's
// rows are padded by one element, which spreads a column over all the banks.
#include "common/loop_nest.cuh"

template <class T, int TILE>
__global__ void __launch_bounds__(TRANSPOSE_THREADS)
    transpose(const T* __restrict__ source, T* __restrict__ target, int64 rows, int64 columns,
              int64 source_column_stride, int64 target_row_stride, const __grid_constant__ LoopNest<2> batch) {
    constexpr int LINES = TRANSPOSE_THREADS / TILE;
    __shared__ T tile[TILE][TILE + 1];
    unsigned tiles_across = (columns + TILE - 1) / TILE, tiles_down = (rows + TILE - 1) / TILE;
    int64 left = static_cast<int64>(blockIdx.x % tiles_across) * TILE;
    int64 top = static_cast<int64>(blockIdx.x / tiles_across % tiles_down) * TILE;
    auto offsets = batch.locate(blockIdx.x / tiles_across / tiles_down);
    int height = static_cast<int>(min(rows - top, static_cast<int64>(TILE)));
    int width = static_cast<int>(min(columns - left, static_cast<int64>(TILE)));
    int lane = threadIdx.x % TILE, line = threadIdx.x / TILE;
    source += offsets.of[0] + (left + line) * source_column_stride + top + lane;
    target += offsets.of[1] + (top + line) * target_row_stride + left + lane;

    T moved[TILE / LINES];
#pragma unroll
    for (int step = 0; step < TILE; step += LINES) {
        moved[step / LINES] = lane < height && line + step < width ? source[step * source_column_stride] : T{};
    }
#pragma unroll
    for (int step = 0; step < TILE; step += LINES) {
        tile[line + step][lane] = moved[step / LINES];
    }
    __syncthreads();
#pragma unroll
    for (int step = 0; step < TILE; step += LINES) {
        if (line + step < height && lane < width) {
            target[step * target_row_stride] = tile[lane][line + step];
        }
    }
}
