// A = Q R for a batch of column-major matrices that are not wide, each in the registers of one block. R replaces the
// upper triangle of A. Q has A's shape, and is left out if `bases` is null.
//
// The columns are dealt out to the warps in turn, COLUMNS to each, and a column's rows to the lanes, ROWS to each. So a
// sum down a column needs only shuffles. For each column, its warp posts a reflector in shared memory, and after one
// barrier all apply it to their later columns. Q then grows in the reflectors' place, from the last back, as in LAPACK.
// The matrix has been scaled so that the squares of its largest entries fit.
#include "common/lanes.cuh"
#include "common/packs.cuh"
#include "linalg/reflector.cuh"

using Warp = Lanes<WARP>;

constexpr int MAX_THREADS = REGISTER_QR_WARPS * WARP;

// One lane's entries of a column. Only the first TOP rows can meet the diagonal, which spares the others every test.
template <class T, int ROWS, int TOP>
struct Column {
    T of[ROWS];

    static __device__ int row(int i) { return i * WARP + Warp::member(); }
    static __device__ bool is_below(int i, int k) { return i * WARP >= TOP || row(i) > k; }
    static __device__ bool is_at(int i, int k) { return i * WARP < TOP && row(i) == k; }

    template <class Sum>
    __device__ RealOf<Sum> squares_below(int k) const {
        RealOf<Sum> sum = 0;
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            sum += squared_magnitude(convert<Sum>(is_below(i, k) ? of[i] : T{}));
        }
        return Crew<WARP>::sum(sum);
    }

    // Writes column k of R, becomes the whole of its reflector's v, and returns tau.
    template <class Sum>
    __device__ T become_reflector(int k, RealOf<Sum> below, T* r) {
        T alpha = {};
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            alpha = is_at(i, k) ? of[i] : alpha;
        }
        Reflector<Sum> reflector(convert<Sum>(Warp::from(k % WARP, alpha)), below);
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            if (!is_below(i, k)) {
                r[row(i)] = is_at(i, k) ? convert<T>(reflector.beta) : of[i];
            }
            T scaled = convert<T>(convert<Sum>(of[i]) * reflector.factor);
            of[i] = is_below(i, k) ? scaled : convert<T>(is_at(i, k) ? 1 : 0);
        }
        return convert<T>(reflector.tau);
    }

    // Double precision is slow, and is needed only where the squares underflow.
    __device__ T become_reflector(int k, T* r) {
        RealOf<T> below = squares_below<T>(k);
        return IS_SINGLE<T> && below <= NEGLIGIBLE_SQUARE<T>
                   ? become_reflector<Wide<T>>(k, squares_below<Wide<T>>(k), r)
                   : become_reflector<T>(k, below, r);
    }

    // Multiplies it by I - tau v v'.
    __device__ void reflect(const Column& v, T tau) {
        T dot = {};
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            dot = plus_product(dot, conjugate(v.of[i]), of[i]);
        }
        dot = tau * Crew<WARP>::sum(dot);
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            of[i] = minus_product(of[i], v.of[i], dot);
        }
    }
};

// A column in shared memory, laid out for the widest accesses.
template <class T, int ROWS>
struct Board {
    static constexpr int WIDE = 16 / sizeof(T);

    Pack<T, WIDE> packs[ROWS / WIDE][WARP];

    __device__ void post(const T (&entries)[ROWS]) {
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            packs[i / WIDE][Warp::member()].of[i % WIDE] = entries[i];
        }
    }

    __device__ void read(T (&entries)[ROWS]) const {
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            entries[i] = packs[i / WIDE][Warp::member()].of[i % WIDE];
        }
    }
};

template <class T, int ROWS, int COLUMNS>
__global__ void __launch_bounds__(MAX_THREADS) register_qr(T* matrices, T* bases, int64 all_rows, int64 all_columns) {
    constexpr int TOP = REGISTER_QR_WARPS * COLUMNS;
    // With two, a reflector can be posted while slower warps still read the one before.
    __shared__ Board<T, ROWS> boards[2];
    __shared__ T taus[TOP];
    int rows = static_cast<int>(all_rows), columns = static_cast<int>(all_columns);
    int warp = threadIdx.x / WARP, warps = blockDim.x / WARP;
    int64 start = blockIdx.x * all_rows * all_columns;
    T* a = matrices + start;
    Column<T, ROWS, TOP> own[COLUMNS], v;

    // Calls `use(entry, place)` for those of this thread's entries that lie within the matrix.
    auto each_entry = [&](auto use) {
#pragma unroll
        for (int c = 0; c < COLUMNS; c++) {
#pragma unroll
            for (int i = 0; i < ROWS; i++) {
                if (c * warps + warp < columns && v.row(i) < rows) {
                    use(own[c].of[i], (c * warps + warp) * rows + v.row(i));
                }
            }
        }
    };
#pragma unroll
    for (auto& column : own) {
        column = {};
    }
    each_entry([&](T& entry, int place) { entry = a[place]; });

    // The loops over `c` are unrolled because registers cannot be indexed. A tau of 0 spares a column without a branch,
    // so the sums of all a warp's columns overlap.
#pragma unroll
    for (int c = 0; c < COLUMNS; c++) {
#pragma unroll 1
        for (int k = c * warps; k < min(columns, (c + 1) * warps); k++) {
            if (k == c * warps + warp) {
                T tau = own[c].become_reflector(k, a + k * rows);
                boards[k % 2].post(own[c].of);
                if (Warp::member() == 0) {
                    taus[k] = tau;
                }
            }
            __syncthreads();
            boards[k % 2].read(v.of);
            T tau = conjugate(taus[k]);
#pragma unroll
            for (int later = c; later < COLUMNS; later++) {
                own[later].reflect(v, later > c || c * warps + warp > k ? tau : T{});
            }
        }
    }
    if (bases == nullptr) {
        return;
    }

    __syncthreads();
#pragma unroll
    for (int c = COLUMNS - 1; c >= 0; c--) {
#pragma unroll 1
        for (int k = min(columns, (c + 1) * warps) - 1; k >= c * warps; k--) {
            if (k == c * warps + warp) {
                boards[k % 2].post(own[c].of);
#pragma unroll
                for (int i = 0; i < ROWS; i++) {
                    own[c].of[i] = convert<T>(v.is_at(i, k) ? 1 : 0);
                }
            }
            __syncthreads();
            boards[k % 2].read(v.of);
            T tau = taus[k];
#pragma unroll
            for (int later = c; later < COLUMNS; later++) {
                own[later].reflect(v, later > c || c * warps + warp >= k ? tau : T{});
            }
        }
    }
    each_entry([&](T& entry, int place) { bases[start + place] = entry; });
}
