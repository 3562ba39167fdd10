// A large map, some of whose operands are TRANSPOSED: their adjacent elements lie along another axis than the last.
// See map.cu.
//
// That AXIS makes the rows of a matrix, the later axes together its columns, and the earlier ones a batch. A block
// takes a tile. It reads the transposed operands down the columns into shared memory, and then computes along the rows,
// so a warp both reads and writes adjacent elements. The tiles of a band are numbered down its columns, so that a line
// of the cache which two of them share is fetched once.
#include "common/fixed_nest.cuh"
#include "common/overlap.cuh"
#include "elementwise/formula.cuh"
#include "elementwise/wanted.cuh"

// `down` and `across` count a band's tiles, `bands` those of a matrix, and `batch` the matrices of a job.
struct Tiling {
    int64 rows, columns;
    FastDivisor down, across, bands, batch;
};

// The padding spreads the elements that a warp reads along the rows over all the banks.
template <int ROWS, int COLUMNS, class Operand>
__device__ auto& tile_of(Operand) {
    using T = typename Operand::Type;
    constexpr int PER_BANK = sizeof(T) < 4 ? 4 / sizeof(T) : 1;
    constexpr int PADDING = ROWS < WARP ? 1 - ROWS % 2 : COLUMNS < WARP / PER_BANK ? WARP / COLUMNS : PER_BANK;
    __shared__ T tile[COLUMNS][ROWS + PADDING];
    return tile;
}

// The target is the last of the OPERANDS.
template <class Target, int OPERANDS, int RANK, int AXIS, int ROWS, int COLUMNS, unsigned TRANSPOSED, class Formula>
__global__ void __launch_bounds__(MAP_THREADS)
    tiled_map(Target* target, int64 first_block, Wanted wanted, const __grid_constant__ Tiling tiling,
              const __grid_constant__ Bindings bound, const __grid_constant__ FixedNest<OPERANDS, RANK> nest) {
    constexpr int STEPS = ROWS * COLUMNS / MAP_THREADS;
    int block = static_cast<int>(first_block) + blockIdx.x;
    int down = tiling.down.divide(block), left = tiling.across.divide(block) * COLUMNS;
    int top = (tiling.bands.divide(block) * static_cast<int>(tiling.down.divisor) + down) * ROWS;
    int matrix = tiling.batch.divide(block);
    int height = static_cast<int>(tiling.rows) - top, width = static_cast<int>(tiling.columns) - left;
    auto corner = nest.template moved<0, AXIS + 1>(nest.start(block), matrix * static_cast<int>(tiling.rows) + top);
    await_earlier_kernel();
    if (wanted.excludes(block, (matrix * tiling.rows + top) * tiling.columns)) {
        return;
    }

    struct Place {
        int row, column;
    };
    // Where the tile divides a block's threads, the compiler can see that they keep their row or their column.
    auto down_columns = [](int step) {
        unsigned index = MAP_THREADS % ROWS == 0 ? threadIdx.x : threadIdx.x + step * MAP_THREADS;
        int before = MAP_THREADS % ROWS == 0 ? step * (MAP_THREADS / ROWS) : 0;
        return Place{static_cast<int>(index % ROWS), static_cast<int>(index / ROWS) + before};
    };
    auto along_rows = [](int step) {
        return Place{static_cast<int>(threadIdx.x / COLUMNS) + step * MAP_THREADS / COLUMNS,
                     static_cast<int>(threadIdx.x % COLUMNS) + step * MAP_THREADS % COLUMNS};
    };
    auto is_inside = [&](Place place) { return place.row < height && place.column < width; };
    // Calls `work(step, place, offsets)` for each of a thread's elements. Where those are evenly spaced, one addition
    // leads from each to the next.
    auto walk = [&](auto place_of, bool is_even, auto work) {
        auto offsets = corner;
#pragma unroll
        for (int step = 0; step < STEPS; step++) {
            Place place = place_of(step), last = place_of(step > 0 ? step - 1 : 0);
            if (step == 0 || !is_even) {
                offsets = nest.template moved<AXIS + 1, RANK>(corner, left + place.column);
                offsets = nest.template moved<AXIS, AXIS + 1>(offsets, place.row);
            } else {
                offsets = nest.template moved<RANK - 1, RANK>(offsets, place.column - last.column);
                offsets = nest.template moved<AXIS, AXIS + 1>(offsets, place.row - last.row);
            }
            work(step, place, offsets);
        }
    };
    constexpr bool EVEN_DOWN = AXIS + 2 == RANK && MAP_THREADS % ROWS == 0;
    constexpr bool EVEN_ALONG = AXIS + 2 == RANK || COLUMNS <= MAP_THREADS;

    typename Formula::template Loaded<STEPS> loaded;
    loaded.each([&](auto operand, auto& elements) {
        using Operand = decltype(operand);
        auto read = [&](int step, Place place, auto offsets) {
            const auto* element = operand.start(bound) + offsets.of[Operand::PLACE];
            elements.of[step] = is_inside(place) ? *element : typename Operand::Type{};
        };
        if constexpr (TRANSPOSED >> Operand::PLACE & 1) {
            walk(down_columns, EVEN_DOWN, read);
        } else {
            walk(along_rows, EVEN_ALONG, read);
        }
    });
    auto each_transposed = [&](auto work) {
        loaded.each([&](auto operand, auto& elements) {
            if constexpr (TRANSPOSED >> decltype(operand)::PLACE & 1) {
#pragma unroll
                for (int step = 0; step < STEPS; step++) {
                    work(tile_of<ROWS, COLUMNS>(operand), step, elements.of[step]);
                }
            }
        });
    };
    each_transposed(
        [&](auto& tile, int step, auto& x) { tile[down_columns(step).column][down_columns(step).row] = x; });
    __syncthreads();
    each_transposed([&](auto& tile, int step, auto& x) { x = tile[along_rows(step).column][along_rows(step).row]; });
    // With the first step outside any branch, the others can use its conversions of the formula's constants.
    if (!is_inside(along_rows(0))) {
        return;
    }
    walk(along_rows, EVEN_ALONG, [&](int step, Place place, auto offsets) {
        Target* element = target + offsets.of[OPERANDS - 1];
        if (step == 0 || is_inside(place)) {
            *element = term::settle(Formula::at(bound, offsets.of, loaded.at(step)));
        }
    });
}
