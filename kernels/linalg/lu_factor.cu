// LAPACK's getrf for a batch of column-major matrices of up to a few thousand rows, a panel of WIDTH columns at a time.
//
// `factorise_panel` gives each matrix a crew, which holds the panel's rows in registers. No row moves until the end:
// each thread tracks the place that the swaps would have given its own. `update_strips` then has a block for each other
// strip of WIDTH columns, so even one matrix fills much of the card. A matrix that is one panel needs only the first.
#include "common/lanes.cuh"
#include "common/packs.cuh"
#include "linalg/scaling.cuh"

struct Panel {
    int64 count, rows, columns, first;

    __device__ int64 all_steps() const { return min(rows, columns); }
    __device__ int steps(int width) const { return static_cast<int>(min(all_steps() - first, int64{width})); }
    // Of the rows from the panel's top down.
    __device__ int height() const { return static_cast<int>(rows - first); }
};

// A row's claim to be the pivot. LAPACK's choice is the greatest: the largest sum of parts, and of those the first row.
template <class T>
struct Claim {
    static constexpr int THREAD_BITS = 10, PLACES = 1 << 20;

    unsigned high, low, seat;

    static __device__ Claim of(T entry, int place) {
        double size = fabs(real_part(entry)) + fabs(imaginary_part(entry));
        unsigned seat = static_cast<unsigned>(PLACES - place) << THREAD_BITS | threadIdx.x;
        return IS_SINGLE<T> ? Claim{magnitude(static_cast<float>(size)), 0, seat}
                            : Claim{static_cast<unsigned>(__double2hiint(size)),
                                    static_cast<unsigned>(__double2loint(size)), seat};
    }

    __device__ int place() const { return PLACES - static_cast<int>(seat >> THREAD_BITS); }
    __device__ int thread() const { return seat % (1 << THREAD_BITS); }

    __device__ bool beats(Claim other) const {
        return high != other.high ? high > other.high : low != other.low ? low > other.low : seat > other.seat;
    }

    template <int SIZE>
    __device__ Claim greatest() const {
        Claim best = {Lanes<SIZE>::largest(high), 0, 0};
        if (!IS_SINGLE<T>) {
            best.low = Lanes<SIZE>::largest(high == best.high ? low : 0);
        }
        best.seat = Lanes<SIZE>::largest(high == best.high && low == best.low ? seat : 0);
        return best;
    }
};

// Finds the pivot of step k among a block's rows, and copies its row to `above`. Steps alternate between two sets of
// candidates, and so need only one barrier.
template <class T, int ROWS, int WIDTH>
__device__ Claim<T> elect(Claim<T> claim, int k, const T (&rows)[ROWS][WIDTH], const int (&places)[ROWS],
                          T (&above)[WIDTH]) {
    constexpr int PACK = 16 / sizeof(T);
    __shared__ Pack<T, PACK> candidates[2][WARP][WIDTH / PACK];
    __shared__ Claim<T> claims[2][WARP];
    int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    claim = claim.template greatest<WARP>();
    if (lane == 0) {
        claims[k % 2][warp] = claim;
    }
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        if (places[row] == claim.place()) {
#pragma unroll
            for (int j = k / PACK * PACK; j < WIDTH; j += PACK) {
                Pack<T, PACK> pack;
#pragma unroll
                for (int index = 0; index < PACK; index++) {
                    pack.of[index] = rows[row][j + index];
                }
                candidates[k % 2][warp][j / PACK] = pack;
            }
        }
    }
    __syncthreads();
    claim = (lane * WARP < blockDim.x ? claims[k % 2][lane] : Claim<T>{}).template greatest<WARP>();
#pragma unroll
    for (int j = k / PACK * PACK; j < WIDTH; j += PACK) {
        auto pack = candidates[k % 2][claim.thread() / WARP][j / PACK];
#pragma unroll
        for (int index = 0; index < PACK; index++) {
            above[j + index] = pack.of[index];
        }
    }
    return claim;
}

// A CREW of more than a warp is the block, which may have fewer threads. Each of its threads holds ROWS rows.
template <class T, int CREW, int ROWS, int WIDTH>
__global__ void __launch_bounds__(CREW > WARP ? CREW : LU_STRIP_THREADS)
    factorise_panel(T* matrices, int* pivots, int* info, Panel panel) {
    int64 number = CREW > WARP ? blockIdx.x : global_thread() / CREW, item = min(number, panel.count - 1);
    int member = threadIdx.x % CREW, height = number == item ? panel.height() : 0,
        stride = static_cast<int>(panel.rows);
    int width = static_cast<int>(min(panel.columns - panel.first, int64{WIDTH})), steps = panel.steps(WIDTH);
    T* corner = matrices + (item * panel.columns + panel.first) * panel.rows + panel.first;
    T rows[ROWS][WIDTH];
    int places[ROWS];
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        places[row] = member + row * blockDim.x;
#pragma unroll
        for (int j = 0; j < WIDTH; j++) {
            rows[row][j] = places[row] < height && j < width ? corner[j * stride + places[row]] : T{};
        }
    }
    bool singular = false;
#pragma unroll
    for (int k = 0; k < WIDTH; k++) {
        if (k >= steps) {
            break;
        }
        Claim<T> claim = {};
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
            auto own = Claim<T>::of(rows[row][k], places[row]);
            claim = places[row] >= k && places[row] < height && own.beats(claim) ? own : claim;
        }
        T above[WIDTH];
        if constexpr (CREW > WARP) {
            claim = elect(claim, k, rows, places, above);
        } else {
            claim = claim.template greatest<CREW>();
#pragma unroll
            for (int j = k; j < WIDTH; j++) {
                above[j] = Lanes<CREW>::from(claim.thread(), rows[0][j]);
            }
        }
        if (member == 0 && height > 0) {
            pivots[item * panel.all_steps() + panel.first + k] = static_cast<int>(panel.first) + claim.place() + 1;
        }
        bool is_zero = above[k] == T{};
        singular |= is_zero;
        Divisor<T> pivot(above[k]);
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
            places[row] = places[row] == claim.place() ? k : places[row] == k ? claim.place() : places[row];
            if (places[row] > k && !is_zero) {
                rows[row][k] = pivot.into_smaller(rows[row][k]);
#pragma unroll
                for (int j = k + 1; j < WIDTH; j++) {
                    rows[row][j] = minus_product(rows[row][j], rows[row][k], above[j]);
                }
            }
        }
    }
    // A thread may not have needed all of its row yet, and another is about to overwrite it.
    Crew<CREW>::sync();
#pragma unroll
    for (int index = 0; index < ROWS * WIDTH; index++) {
        int row = index / WIDTH, j = index % WIDTH;
        if (places[row] < height && j < width) {
            corner[j * stride + places[row]] = rows[row][j];
        }
    }
    if (member == 0 && height > 0) {
        info[item] = singular || (panel.first > 0 && info[item] != 0);
    }
}

// Swaps the rows of each strip as the panel's were. To the right of the panel, it also finds the strip's rows of U, and
// takes their products with L out of the rows beneath.
template <class T, int WIDTH>
__global__ void __launch_bounds__(LU_STRIP_THREADS)
    update_strips(T* matrices, const int* __restrict__ pivots, int64 other_strips, Panel panel) {
    constexpr int PACK = 16 / sizeof(T), AT_ONCE = WIDTH < 8 ? WIDTH : 8;
    // By column and then by row, for the panel's top rows.
    __shared__ alignas(16) T upper[WIDTH][WIDTH + PACK];
    __shared__ T lower[WIDTH][WIDTH], leaving[WIDTH][WIDTH];
    // For each top place: the row that comes there, and where the one that was there goes.
    __shared__ int swaps[WIDTH], arrivals[WIDTH], departures[WIDTH];
    int64 item = blockIdx.x / other_strips, left = (blockIdx.x - item * other_strips) * WIDTH;
    bool is_right = left >= panel.first;
    left += is_right ? WIDTH : 0;
    int width = static_cast<int>(min(panel.columns - left, int64{WIDTH})), steps = panel.steps(WIDTH);
    int stride = static_cast<int>(panel.rows), thread = threadIdx.x;
    T* strip = matrices + (item * panel.columns + left) * panel.rows + panel.first;
    const T* factors = matrices + (item * panel.columns + panel.first) * panel.rows + panel.first;

    if (thread < steps) {
        swaps[thread] = pivots[item * panel.all_steps() + panel.first + thread] - 1 - static_cast<int>(panel.first);
    }
    __syncthreads();
    if (thread < steps) {
        auto swapped = [](int place, int k) { return place == k ? swaps[k] : place == swaps[k] ? k : place; };
        int arrival = thread, departure = thread;
        for (int k = 0; k < steps; k++) {
            arrival = swapped(arrival, steps - 1 - k);
            departure = swapped(departure, k);
        }
        arrivals[thread] = arrival;
        departures[thread] = departure;
    }
    __syncthreads();
    auto each_top = [&](auto work) {
#pragma unroll 4
        for (int index = thread; index < WIDTH * WIDTH; index += blockDim.x) {
            int j = index / WIDTH, k = index % WIDTH;
            work(j, k, j < width && k < steps && (is_right || arrivals[k] != k));
        }
    };
    each_top([&](int j, int k, bool present) {
        upper[j][k] = present ? strip[j * stride + arrivals[k]] : T{};
        leaving[j][k] = present && departures[k] >= steps ? strip[j * stride + k] : T{};
        lower[j][k] = is_right && j < k && k < steps ? factors[j * stride + k] : T{};
    });
    __syncthreads();
    if (is_right && thread < width) {
        T column[WIDTH];
#pragma unroll
        for (int k = 0; k < WIDTH; k++) {
            column[k] = upper[thread][k];
        }
#pragma unroll
        for (int k = 0; k < WIDTH; k++) {
            upper[thread][k] = column[k];
#pragma unroll
            for (int i = k + 1; i < WIDTH; i++) {
                column[i] = minus_product(column[i], lower[k][i], column[k]);
            }
        }
    }
    each_top([&](int j, int k, bool present) {
        if (present && departures[k] >= steps) {
            strip[j * stride + departures[k]] = leaving[j][k];
        }
    });
    __syncthreads();
    each_top([&](int j, int k, bool present) {
        if (present) {
            strip[j * stride + k] = upper[j][k];
        }
    });

    // A panel that has both rows beneath it and columns to its right is a whole one.
    for (int i = WIDTH + thread; is_right && i < panel.height(); i += blockDim.x) {
        T row[WIDTH];
#pragma unroll
        for (int k = 0; k < WIDTH; k++) {
            row[k] = factors[k * stride + i];
        }
#pragma unroll 1
        for (int first = 0; first < width; first += AT_ONCE) {
            T entries[AT_ONCE];
#pragma unroll
            for (int j = 0; j < AT_ONCE; j++) {
                entries[j] = strip[min(first + j, width - 1) * stride + i];
            }
#pragma unroll
            for (int j = 0; j < AT_ONCE; j++) {
#pragma unroll
                for (int k = 0; k < WIDTH; k += PACK) {
                    auto pack = load_pack<PACK>(&upper[first + j][k]);
#pragma unroll
                    for (int index = 0; index < PACK; index++) {
                        entries[j] = minus_product(entries[j], row[k + index], pack.of[index]);
                    }
                }
                if (first + j < width) {
                    strip[(first + j) * stride + i] = entries[j];
                }
            }
        }
    }
}
