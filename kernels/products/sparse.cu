// Products of a sparse matrix in compressed rows with dense vectors or matrices, summed in double precision.
//
// A block takes a tile: the rows from first_rows[tile] up to first_rows[tile + 1]. Tiles are cut so that they have
// about SPARSE_TILE rows and entries together, which keeps the blocks equally busy however uneven the rows are. Only a
// tile's last row can reach past that many entries, and the whole block then shares it.
//
// The offsets are valid. An index that is out of range reads the last row of x.
#include "common/team.cuh"

template <class Index, class T>
struct SparseTile {
    const Index* __restrict__ offsets;  // From the tile's first row on.
    const Index* __restrict__ indices;
    const T* __restrict__ data;
    const T* __restrict__ x;
    T* __restrict__ target;  // From the tile's first row on.
    int64 depth, columns;
    int rows;

    __device__ T x_at(Index index) const {
        return x[min(static_cast<uint64>(index), static_cast<uint64>(depth - 1)) * columns];
    }

    // Of the entries from `first` to `end` that are `step` apart.
    __device__ Wide<T> sum(int64 first, int64 end, int step) const {
        Wide<T> total{};
#pragma unroll 8
        for (int64 entry = first; entry < end; entry += step) {
            total = plus_product(total, widen(data[entry]), widen(x_at(indices[entry])));
        }
        return total;
    }

    // Gives `use` the products of SPARSE_TILE entries from `start`, with their places among those. The last entry
    // stands in for any past the end. A thread's reads all overlap.
    template <class Use>
    __device__ void multiply_entries(int64 start, int64 end, Use use) const {
        constexpr int ITEMS = SPARSE_TILE / SPARSE_THREADS;
        int last = static_cast<int>(min(end - start, int64{SPARSE_TILE})) - 1;
        Index places[ITEMS];
        T factors[ITEMS];
#pragma unroll
        for (int item = 0; item < ITEMS; item++) {
            int64 entry = start + min(item * SPARSE_THREADS + static_cast<int>(threadIdx.x), last);
            places[item] = indices[entry];
            factors[item] = data[entry];
        }
#pragma unroll
        for (int item = 0; item < ITEMS; item++) {
            use(item * SPARSE_THREADS + threadIdx.x, widen(factors[item]) * widen(x_at(places[item])));
        }
    }

    // For one column. The threads read adjacent entries and leave their products in shared memory. Squads then add up
    // the rows, and are the larger the fewer rows there are.
    __device__ void multiply_vector() const {
        __shared__ Wide<T> products[SPARSE_TILE];
        int64 start = offsets[0], end = offsets[rows];
        if (start < end) {
            multiply_entries(start, end, [&](int place, Wide<T> product) { products[place] = product; });
        }
        Wide<T> rest{};
        if (start + SPARSE_TILE < end) {
#pragma unroll 1
            for (int64 first = start + SPARSE_TILE; first < end; first += SPARSE_TILE) {
                multiply_entries(first, end, [&](int place, Wide<T> product) {
                    rest = rest + (first + place < end ? product : Wide<T>{});
                });
            }
            rest = Crew<SPARSE_THREADS>::sum(rest);
        }
        __syncthreads();

        int shift = min(5, max(0, __clz(rows) - __clz(SPARSE_THREADS)));
        Squad squad(1 << shift);
        for (int row = threadIdx.x >> shift; row < rows; row += SPARSE_THREADS >> shift) {
            int last = static_cast<int>(min(offsets[row + 1] - start, int64{SPARSE_TILE}));
            Wide<T> total{};
            for (int entry = static_cast<int>(offsets[row] - start) + squad.member; entry < last; entry += squad.size) {
                total = total + products[entry];
            }
            total = squad.sum(total);
            if (squad.member == 0) {
                target[row * columns] = convert<T>(row == rows - 1 ? total + rest : total);
            }
        }
    }

    // For WIDTH adjacent columns, of which this thread has one, or none. Each WIDTH threads take every so many rows.
    template <int WIDTH>
    __device__ void multiply_columns(bool has_column) const {
        constexpr int GROUPS = SPARSE_THREADS / WIDTH;
        __shared__ Wide<T> shares[SPARSE_THREADS];
        int group = threadIdx.x / WIDTH;
        shares[threadIdx.x] = sum(static_cast<int64>(offsets[rows - 1]) + group, offsets[rows], GROUPS);
        for (int row = group; has_column && row < rows - 1; row += GROUPS) {
            target[row * columns] = convert<T>(sum(offsets[row], offsets[row + 1], 1));
        }
        __syncthreads();
        if (has_column && group == 0) {
            Wide<T> total{};
            for (int other = 0; other < GROUPS; other++) {
                total = total + shares[other * WIDTH + threadIdx.x];
            }
            target[(rows - 1) * columns] = convert<T>(total);
        }
    }
};

// The blocks go by item, then by tile, and then by `strips` of WIDTH columns. `items` finds the offsets, the first
// rows, the indices, the data and x.
template <class Index, class T, int WIDTH>
__global__ void __launch_bounds__(SPARSE_THREADS)
    sparse_product(int64 first_block, const Index* offsets, const int64* first_rows, const Index* indices,
                   const T* data, const T* x, T* target, int64 rows, int64 depth, int64 columns, int64 tiles,
                   int64 strips, const __grid_constant__ LoopNest<5> items) {
    int64 block = first_block + blockIdx.x, task = block / strips, item = task / tiles;
    auto at = items.locate(item);
    first_rows += at.of[1] + task - item * tiles;
    int64 first_row = first_rows[0], end_row = first_rows[1];
    if (first_row == end_row) {
        return;
    }
    int64 wanted = (block - task * strips) * WIDTH + threadIdx.x % WIDTH, column = min(wanted, columns - 1);
    SparseTile<Index, T> tile{offsets + at.of[0] + first_row,
                              indices + at.of[2],
                              data + at.of[3],
                              x + at.of[4] + column,
                              target + (item * rows + first_row) * columns + column,
                              depth,
                              columns,
                              static_cast<int>(end_row - first_row)};
    if constexpr (WIDTH == 1) {
        tile.multiply_vector();
    } else {
        tile.template multiply_columns<WIDTH>(wanted < columns);
    }
}
