// Solves A X = B, or finds determinants, by blocked LU with partial pivoting; see panels.cuh.
//
// The columns of B stand to the right of A and are eliminated with it, so L is not kept. Within a panel no row moves:
// each thread tracks the place that the swaps would have given its row. The columns to the right are then permuted
// once. A matrix that is not ordinary is equilibrated first; see equilibration.cuh.
#include "linalg/equilibration.cuh"
#include "linalg/panels.cuh"
#include "linalg/pivots.cuh"

template <class T, int THREADS, int WIDTH>
struct BlockedLu {
    using RowBid = Bid<8>;
    static constexpr int WARPS = THREADS / WARP;

    struct Shared {
        Panel<T, THREADS, WIDTH> left, right;
        // Each warp's best row. Steps alternate between two sets, and so need only one barrier.
        alignas(16) T candidates[2][WARPS][WIDTH];
        // In whole packs, or a wide read of one set would stray into the other.
        alignas(16) unsigned bids[2][(WARPS + 3) / 4 * 4];
        // For the panel's top places: the row that comes there, and where the one that was there goes.
        int arrivals[WIDTH], departures[WIDTH];
        float row_shifts[THREADS], column_shifts[THREADS];
    };

    Shared& shared;
    T* work;
    int n, stride;
    bool finite = true, singular = false, odd = false;

    __device__ Shifts<THREADS> shifts() const { return {shared.row_shifts, shared.column_shifts}; }

    // Whether this thread's row has an entry of that magnitude. Most rows have one beside the diagonal.
    __device__ bool row_reaches(unsigned wanted) const {
        int i = threadIdx.x, padded = whole_tiles(n);
        unsigned largest = 0;
#pragma unroll 1
        for (int step = 0; step < padded && largest < wanted; step += TILE) {
            int j = i / TILE * TILE + step;
            for (T entry : load_pack<TILE>(work + i * stride + (j < padded ? j : j - padded)).of) {
                largest = max(largest, magnitude(entry));
            }
        }
        return largest >= wanted;
    }

    // Copies A to `work`. Returns whether there are shifts: A needs them, or some thread says that it `wants_shifts`.
    __device__ bool load(const T* given, bool wants_shifts) {
        unsigned of_column = 0;
        finite = copy_matrix(given, work, n, stride, [&](int, int, T x) {
            of_column = max(of_column, magnitude(x));
            return x;
        });
        unsigned top = Crew<THREADS>::largest(of_column);
        bool unusual = threadIdx.x < n && !(Ordinary<T>::matrix(top) && Ordinary<T>::column(of_column) &&
                                            row_reaches(Ordinary<T>::least_row(top)));
        if (!__syncthreads_or(finite && (unusual || wants_shifts))) {
            return false;
        }
        shifts().choose(given, n, __syncthreads_or(unusual));
        for (int i = 0, j = threadIdx.x; i < n && j < n; i++) {
            work[i * stride + j] = shifted(given[i * n + j], -shifts().at(i, j));
        }
        __syncthreads();
        return true;
    }

    // Multiplies each entry of the working sides by two to the `power(i, shift of its column)`.
    template <class Power>
    __device__ void rescale_sides(const T* given, int columns, Power power) {
        for (int j = threadIdx.x; j < columns; j += THREADS) {
            int shift = shifts().of_side(given + j, columns, n);
            T* side = work + whole_tiles(n) + j;
#pragma unroll 4
            for (int i = 0; i < n; i++) {
                side[i * stride] = shifted(side[i * stride], power(i, shift));
            }
        }
        __syncthreads();
    }

    // Leaves L and U in `shared.left`, and U in `work` too.
    __device__ void factorise_panel(int first, int width) {
        int thread = threadIdx.x, warp = thread / WARP, place = thread;
        bool present = first + thread < n;
        int busy_warps = (n - first + WARP - 1) / WARP;
        T row[WIDTH];
        read_row(row, work + (first + thread) * stride + first, present ? width : 0);
#pragma unroll
        for (int k = 0; k < WIDTH; k++) {
            if (k >= width) {
                break;
            }
            unsigned bid = present && place >= k ? RowBid::of(row[k], place) : 0;
            unsigned best = Lanes<WARP>::largest(bid);
            if (best != 0 ? bid == best : thread % WARP == 0) {
                shared.bids[k % 2][warp] = best;
#pragma unroll
                for (int j = k / TILE * TILE; j < WIDTH; j += TILE) {
                    store_pack<TILE>(&shared.candidates[k % 2][warp][j], {row[j], row[j + 1], row[j + 2], row[j + 3]});
                }
            }
            __syncthreads();
            if (warp < busy_warps) {
                eliminate(row, k, bid, place);
            }
        }
        shared.left.set(place, row);
        if (thread < width) {
            shared.departures[thread] = place;
        }
        if (place < width) {
            shared.arrivals[place] = thread;
#pragma unroll
            for (int j = 0; j < WIDTH; j += TILE) {
                if (j < width) {
                    store_pack<TILE>(work + (first + place) * stride + first + j,
                                     {row[j], row[j + 1], row[j + 2], row[j + 3]});
                }
            }
        }
        __syncthreads();
    }

    __device__ void eliminate(T (&row)[WIDTH], int k, unsigned bid, int& place) {
        unsigned best = 0;
        int winner = 0;
#pragma unroll
        for (int warp = 0; warp < WARPS; warp++) {
            unsigned other = shared.bids[k % 2][warp];
            winner = other > best ? warp : winner;
            best = max(best, other);
        }
        singular |= RowBid::is_zero(best);
        odd ^= RowBid::row_of(best) != k;
        place = bid == best ? k : place == k ? RowBid::row_of(best) : place;
        T above[WIDTH];
        read_row(above, shared.candidates[k % 2][winner], WIDTH);
        if (place > k) {
            row[k] = Divisor<T>(above[k]).into_smaller(row[k]);
#pragma unroll
            for (int j = k + 1; j < WIDTH; j++) {
                row[j] = minus_product(row[j], row[k], above[j]);
            }
        }
    }

    // Permutes one column to the right of the panel, and finds its entries of U. `column` starts at the panel's top.
    __device__ void forward(T* column, int width, T (&entries)[WIDTH]) {
        T leaving[WIDTH];
#pragma unroll
        for (int k = 0; k < WIDTH; k++) {
            entries[k] = k < width ? column[shared.arrivals[k] * stride] : T{};
            leaving[k] = k < width ? column[k * stride] : T{};
        }
#pragma unroll
        for (int k = 0; k < WIDTH; k++) {
            if (k < width) {
                column[k * stride] = entries[k];
                if (shared.departures[k] >= width) {
                    column[shared.departures[k] * stride] = leaving[k];
                }
                T factors[WIDTH];
                read_row(factors, shared.left.at[k], WIDTH);
#pragma unroll
                for (int i = k + 1; i < WIDTH; i++) {
                    entries[i] = minus_product(entries[i], factors[i], entries[k]);
                }
            }
        }
    }

    // Solves for the panel's rows of one column of B, in place. They start at column `top` of the left panel.
    __device__ void backward(T* column, int top, int width, T (&entries)[WIDTH]) {
#pragma unroll
        for (int k = 0; k < WIDTH; k++) {
            entries[k] = k < width ? column[k * stride] : T{};
        }
#pragma unroll
        for (int k = WIDTH - 1; k >= 0; k--) {
            if (k < width) {
                T factors[WIDTH];
                read_row(factors, &shared.left.at[k][top], k + 1);
                entries[k] = Divisor<T>(factors[k]).into(entries[k]);
                column[k * stride] = entries[k];
#pragma unroll
                for (int i = 0; i < k; i++) {
                    entries[i] = minus_product(entries[i], factors[i], entries[k]);
                }
            }
        }
    }

    // For the columns from `first` on: a thread finds a column's entries beside the panel, and then the block takes
    // their products with the left panel, from its column `top` on, out of `rows` rows that start at `rest`.
    template <class Solve>
    __device__ void sweep(int first, T* rest, int top, int rows, Solve solve) {
        for (; first < stride; first += THREADS) {
            int columns = min(THREADS, stride - first);
            if (threadIdx.x < columns) {
                T entries[WIDTH];
                solve(first + threadIdx.x, entries);
                shared.right.set(threadIdx.x, entries);
            }
            __syncthreads();
            unsigned across = columns / TILE;
            for (unsigned tile = threadIdx.x; tile < whole_tiles(rows) / TILE * across; tile += THREADS) {
                int i = tile / across * TILE, j = tile % across * TILE;
                update_tile<false>(rest + i * stride + first + j, stride, rows - i, shared.left, top + i, shared.right,
                                   j);
            }
            __syncthreads();
        }
    }

    // Only the first warp learns whether the matrix is singular, and the permutation odd.
    __device__ void factorise() {
        for (int first = 0; first < n; first += WIDTH) {
            int width = min(WIDTH, n - first), next = first + width;
            factorise_panel(first, width);
            sweep(whole_tiles(next), work + next * stride, WIDTH, n - next,
                  [&](int j, T(&entries)[WIDTH]) { forward(work + first * stride + j, width, entries); });
        }
    }

    __device__ void substitute() {
        for (int first = (n - 1) / WIDTH * WIDTH; first >= 0; first -= WIDTH) {
            int width = min(WIDTH, n - first);
            T row[WIDTH];
            read_row(row, work + threadIdx.x * stride + first, threadIdx.x < first + width ? width : 0);
            shared.left.set(threadIdx.x, row);
            __syncthreads();
            sweep(whole_tiles(n), work, 0, first,
                  [&](int j, T(&entries)[WIDTH]) { backward(work + first * stride + j, first, width, entries); });
        }
    }
};

// The loop nest finds A and B. `scratch` has, for each system, n rows of A and B that are each padded to whole tiles.
template <class T, int THREADS, int WIDTH>
__global__ void __launch_bounds__(THREADS)
    blocked_solve(const T* __restrict__ all_a, const T* __restrict__ all_b, T* __restrict__ all_x, ItemStatus* statuses,
                  T* scratch, int64 skipped, int64 order, int64 side_columns,
                  const __grid_constant__ LoopNest<2> batch) {
    __shared__ typename BlockedLu<T, THREADS, WIDTH>::Shared shared;
    int n = static_cast<int>(order), columns = static_cast<int>(side_columns);
    int padded = whole_tiles(columns), stride = whole_tiles(n) + padded;
    int64 system = blockIdx.x;
    auto offsets = batch.locate(skipped + system);
    BlockedLu<T, THREADS, WIDTH> lu = {shared, scratch + system * n * stride, n, stride};
    T* sides = lu.work + whole_tiles(n);
    const T* given_sides = all_b + offsets.of[1];
    bool ordinary_sides = true;
#pragma unroll 4
    for (int index = threadIdx.x; index < n * padded; index += THREADS) {
        int i = index / padded, j = index % padded;
        T entry = j < columns ? given_sides[i * columns + j] : T{};
        ordinary_sides &= Ordinary<T>::side(entry);
        sides[i * stride + j] = entry;
    }
    bool rescales = lu.load(all_a + offsets.of[0], !ordinary_sides);
    if (rescales) {
        lu.rescale_sides(given_sides, columns, [&](int i, int shift) { return -shift - lu.shifts().of_row(i); });
    }
    lu.factorise();
    ItemStatus status = status_of_lu(lu.finite, __syncthreads_or(lu.singular));
    lu.substitute();
    if (rescales) {
        lu.rescale_sides(given_sides, columns, [&](int i, int shift) { return shift - lu.shifts().of_column(i); });
    }
#pragma unroll 4
    for (int index = threadIdx.x; index < n * columns; index += THREADS) {
        T entry = sides[index / columns * stride + index % columns];
        all_x[system * n * columns + index] = status == STATUS_OK ? entry : not_a_number<T>();
    }
    if (threadIdx.x == 0) {
        statuses[system] = status;
    }
}

template <class T, int THREADS, int WIDTH>
__global__ void __launch_bounds__(THREADS)
    blocked_determinant(const T* __restrict__ all_a, Determinants<T> determinants, T* scratch, int64 order) {
    using Product = PivotProduct<T>;
    __shared__ typename BlockedLu<T, THREADS, WIDTH>::Shared shared;
    int n = static_cast<int>(order), stride = whole_tiles(n);
    int64 item = blockIdx.x;
    BlockedLu<T, THREADS, WIDTH> lu = {shared, scratch + item * n * stride, n, stride};
    bool rescales = lu.load(all_a + item * n * n, false);
    lu.factorise();
    if (threadIdx.x >= WARP) {
        return;
    }
    auto product = Product::identity();
    for (int k = threadIdx.x; k < n; k += WARP) {
        product = Product::join(product, Product::lift(widen(lu.work[k * stride + k]), 0));
    }
    product = Lanes<WARP>::fold(product, [](auto x, auto y) { return Product::join(x, y); });
    product.mantissa = lu.odd ? -product.mantissa : product.mantissa;
    if (threadIdx.x == 0) {
        product.exponent += rescales ? lu.shifts().total(n) : 0;
        determinants.write(item, product, status_of_lu(lu.finite, lu.singular));
    }
}
