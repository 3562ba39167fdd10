// Products of a sparse matrix in compressed rows with dense vectors or matrices, summed in double precision.
//
// A block takes a tile: the rows from first_rows[tile] up to first_rows[tile + 1]. Tiles are cut so that they have
// about SPARSE_TILE rows and entries together, which keeps the blocks equally busy however uneven the rows are. Only a
// tile's last row can reach past that many entries, and the whole block then shares it.
//
// A row of two tiles or more leaves the next tiles without rows. Their blocks each take SPARSE_TILE of its
// entries, from the end, and leave a partial sum. `join_parts` then adds those to that of the row's own tile.
//
// The offsets are valid. An index that is out of range reads the last row of x.
#include "common/team.cuh"

// The row that a tile ends in, and how many tiles from `home` on have a part of it.
struct LastRow {
    int64 number, start, end, home, parts;

    template <class Index>
    __device__ LastRow(const Index* offsets, int64 number)
        : number(number),
          start(offsets[number]),
          end(offsets[number + 1]),
          home((start + number) / SPARSE_TILE),
          parts(max(1LL, (end - start) / SPARSE_TILE)) {}
};

template <class Index, class T>
struct SparseTile {
    const Index* __restrict__ offsets;  // From the tile's first row on.
    const Index* __restrict__ indices;
    const T* __restrict__ data;
    const T* __restrict__ x;
    T* __restrict__ target;  // From the tile's first row on.
    Wide<T>* partial;        // Takes the last row's sum, unless it is null.
    int64 depth, columns;
    // Of its entries, and where those of its last row start.
    int64 start, last_start, end;
    int rows;

    __device__ void write_last(Wide<T> total) const {
        if (partial != nullptr) {
            *partial = total;
        } else {
            target[(rows - 1) * columns] = convert<T>(total);
        }
    }

    __device__ T x_at(Index index) const {
        return x[min(static_cast<uint64>(index), static_cast<uint64>(depth - 1)) * columns];
    }

    // Of the entries from `first` to `past` that are `step` apart.
    __device__ Wide<T> sum(int64 first, int64 past, int step) const {
        Wide<T> total{};
#pragma unroll 8
        for (int64 entry = first; entry < past; entry += step) {
            total = plus_product(total, widen(data[entry]), widen(x_at(indices[entry])));
        }
        return total;
    }

    // Gives `use` the products of SPARSE_TILE entries from `first`, with their places among those. The last entry
    // stands in for any past the end. A thread's reads all overlap.
    template <class Use>
    __device__ void multiply_entries(int64 first, Use use) const {
        constexpr int ITEMS = SPARSE_TILE / SPARSE_THREADS;
        int last = static_cast<int>(min(end - first, int64{SPARSE_TILE})) - 1;
        Index places[ITEMS];
        T factors[ITEMS];
#pragma unroll
        for (int item = 0; item < ITEMS; item++) {
            int64 entry = first + min(item * SPARSE_THREADS + static_cast<int>(threadIdx.x), last);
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
        if (start < end) {
            multiply_entries(start, [&](int place, Wide<T> product) { products[place] = product; });
        }
        Wide<T> rest{};
        if (start + SPARSE_TILE < end) {
#pragma unroll 1
            for (int64 first = start + SPARSE_TILE; first < end; first += SPARSE_TILE) {
                multiply_entries(first, [&](int place, Wide<T> product) {
                    rest = rest + (first + place < end ? product : Wide<T>{});
                });
            }
            rest = Crew<SPARSE_THREADS>::sum(rest);
        }
        __syncthreads();

        int shift = min(5, max(0, __clz(rows) - __clz(SPARSE_THREADS)));
        Squad squad(1 << shift);
        for (int row = threadIdx.x >> shift; row < rows; row += SPARSE_THREADS >> shift) {
            bool is_last = row == rows - 1;
            int first = static_cast<int>((is_last ? last_start : offsets[row]) - start);
            int past = static_cast<int>(min((is_last ? end : offsets[row + 1]) - start, int64{SPARSE_TILE}));
            Wide<T> total{};
            for (int entry = first + squad.member; entry < past; entry += squad.size) {
                total = total + products[entry];
            }
            total = squad.sum(total);
            if (squad.member == 0 && is_last) {
                write_last(total + rest);
            } else if (squad.member == 0) {
                target[row * columns] = convert<T>(total);
            }
        }
    }

    // For WIDTH adjacent columns, of which this thread has one, or none. Each WIDTH threads take every so many rows.
    template <int WIDTH>
    __device__ void multiply_columns(bool has_column) const {
        constexpr int GROUPS = SPARSE_THREADS / WIDTH;
        __shared__ Wide<T> shares[SPARSE_THREADS];
        int group = threadIdx.x / WIDTH;
        shares[threadIdx.x] = sum(last_start + group, end, GROUPS);
        for (int row = group; has_column && row < rows - 1; row += GROUPS) {
            target[row * columns] = convert<T>(sum(offsets[row], offsets[row + 1], 1));
        }
        __syncthreads();
        if (has_column && group == 0) {
            Wide<T> total{};
            for (int other = 0; other < GROUPS; other++) {
                total = total + shares[other * WIDTH + threadIdx.x];
            }
            write_last(total);
        }
    }
};

// Of each item's target. Its columns are cut into `strips`.
struct Extents {
    int64 rows, depth, columns, tiles, strips;
};

// They go by item, then by tile, and then by strip. `items` finds the offsets, the first rows, the indices, the data
// and x.
template <int WIDTH>
struct Task {
    int64 item, tile, column, partial;
    bool has_column;
    OperandOffsets<5> at;

    __device__ Task(int64 number, Extents extents, const LoopNest<5>& items) {
        int64 of_all = number / extents.strips,
              wanted = (number - of_all * extents.strips) * WIDTH + threadIdx.x % WIDTH;
        item = of_all / extents.tiles;
        tile = of_all - item * extents.tiles;
        column = min(wanted, extents.columns - 1);
        partial = of_all * extents.columns + column;
        has_column = wanted < extents.columns;
        at = items.locate(item);
    }
};

// A block for each task.
template <class Index, class T, int WIDTH>
__global__ void __launch_bounds__(SPARSE_THREADS)
    sparse_product(int64 first_block, const Index* offsets, const int64* first_rows, const Index* indices,
                   const T* data, const T* x, T* target, Wide<T>* partials, Extents extents,
                   const __grid_constant__ LoopNest<5> items) {
    Task<WIDTH> task(first_block + blockIdx.x, extents, items);
    offsets += task.at.of[0];
    int64 first_row = first_rows[task.at.of[1] + task.tile], end_row = first_rows[task.at.of[1] + task.tile + 1];
    if (end_row == 0) {
        return;
    }
    int64 start = offsets[first_row];
    LastRow last(offsets, end_row - 1);
    int64 part = task.tile - last.home;
    if (part >= last.parts) {
        return;
    }
    int64 end = last.end - (part == 0 ? last.parts - 1 : part - 1) * SPARSE_TILE;
    SparseTile<Index, T> tile{offsets + first_row,
                              indices + task.at.of[2],
                              data + task.at.of[3],
                              x + task.at.of[4] + task.column,
                              target + (task.item * extents.rows + first_row) * extents.columns + task.column,
                              last.parts > 1 ? partials + task.partial : nullptr,
                              extents.depth,
                              extents.columns,
                              part == 0 ? start : end - SPARSE_TILE,
                              part == 0 ? last.start : end - SPARSE_TILE,
                              end,
                              part == 0 ? static_cast<int>(end_row - first_row) : 1};
    if constexpr (WIDTH == 1) {
        tile.multiply_vector();
    } else {
        tile.template multiply_columns<WIDTH>(task.has_column);
    }
}

// A warp for each task.
template <class Index, class T, int WIDTH>
__global__ void __launch_bounds__(SPARSE_THREADS)
    join_parts(int64 first_block, const Index* offsets, const int64* first_rows, T* target, const Wide<T>* partials,
               int64 tasks, Extents extents, const __grid_constant__ LoopNest<5> items) {
    int64 number = (first_block * SPARSE_THREADS + global_thread()) / WARP;
    if (number >= tasks) {
        return;
    }
    Task<WIDTH> task(number, extents, items);
    int64 end_row = first_rows[task.at.of[1] + task.tile + 1];
    if (end_row == first_rows[task.at.of[1] + task.tile]) {
        return;
    }
    LastRow last(offsets + task.at.of[0], end_row - 1);
    if (last.parts == 1) {
        return;
    }
    int lane = Lanes<WARP>::member();
    Wide<T> total{};
#pragma unroll 8
    for (int64 part = lane / WIDTH; part < last.parts; part += WARP / WIDTH) {
        total = total + partials[task.partial + part * extents.columns];
    }
    for (int distance = WIDTH; distance < WARP; distance *= 2) {
        total = total + Lanes<WARP>::from(lane ^ distance, total);
    }
    if (lane < WIDTH && task.has_column) {
        target[(task.item * extents.rows + last.number) * extents.columns + task.column] = convert<T>(total);
    }
}
