// Solves A X = B for a batch of systems of order n <= 32, by LU with partial pivoting, in registers.
//
// SIZE, the power of two at or above n, is how many adjacent threads of a warp share a system. Each holds one row of A,
// and rows travel by shuffle, so there is no shared memory and no barrier. Rows past n are those of the identity.
//
// Rows do not move while they are factorised: each thread tracks the position that LAPACK's swaps would have given its
// row, which also breaks ties as LAPACK does. One shuffle of the factors then puts row k in thread k, and each column
// of B takes a forward and a backward substitution.
//
// A and B may have any strides; X is dense and row-major. A system with many columns is cut into slices, each with a
// group of threads that factorises A for itself.
#include "walk.cuh"

constexpr int SOLVE_THREADS = 128;
constexpr unsigned WHOLE_WARP = 0xffffffff;

template <int SIZE, class Real>
__device__ Real from_thread(Real value, int thread) {
    return __shfl_sync(WHOLE_WARP, value, thread, SIZE);
}

template <int SIZE, class Real>
__device__ Complex<Real> from_thread(Complex<Real> value, int thread) {
    return {from_thread<SIZE>(value.re, thread), from_thread<SIZE>(value.im, thread)};
}

// A bit for each thread of this group for which `holds` is true.
template <int SIZE>
__device__ unsigned group_ballot(bool holds) {
    int first_lane = threadIdx.x % 32 / SIZE * SIZE;
    return (__ballot_sync(WHOLE_WARP, holds) >> first_lane) & (WHOLE_WARP >> (32 - SIZE));
}

template <int SIZE, class Integer>
__device__ Integer group_max(Integer value) {
#pragma unroll
    for (int distance = SIZE / 2; distance > 0; distance /= 2) {
        value = max(value, __shfl_xor_sync(WHOLE_WARP, value, distance));
    }
    return value;
}

// Magnitudes are compared as integers. That order is total, so the threads agree on a pivot even among NaNs.
__device__ inline int magnitude(float x) { return __float_as_int(x) & 0x7fffffff; }

__device__ inline int64 magnitude(double x) { return __double_as_longlong(x) & 0x7fffffffffffffff; }

template <class Real>
__device__ auto magnitude(Complex<Real> x) {
    return magnitude(fabs(x.re) + fabs(x.im));
}

// Leaves row k of L and U in thread k, and in `origin` the row of A that it came from. Returns whether a pivot was 0.
template <int SIZE, class T>
__device__ bool factorise(T (&row)[SIZE], int n, int thread, int& origin) {
    int position = thread;
    bool singular = false;
    origin = thread;
#pragma unroll
    for (int k = 0; k < SIZE; k++) {
        if (k < n) {
            auto mine = position >= k ? magnitude(row[k]) : -1;
            auto largest = group_max<SIZE>(mine);
            int winner = -group_max<SIZE>(mine == largest ? -(position * SIZE + thread) : -SIZE * SIZE);
            int pivot_thread = winner % SIZE;
            singular |= largest == 0;
            position = thread == pivot_thread ? k : position == k ? winner / SIZE : position;
            origin = thread == k ? pivot_thread : origin;

            // Dividing, unlike multiplying by a reciprocal, cancels a repeated real row to exactly zero.
            T multiplier = row[k] / from_thread<SIZE>(row[k], pivot_thread);
            bool below = position > k;
            row[k] = below ? multiplier : row[k];
#pragma unroll
            for (int j = k + 1; j < SIZE; j++) {
                T above = from_thread<SIZE>(row[j], pivot_thread);
                row[j] = below ? row[j] - multiplier * above : row[j];
            }
        }
    }
#pragma unroll
    for (int j = 0; j < SIZE; j++) {
        row[j] = from_thread<SIZE>(row[j], origin);
    }
    return singular;
}

// Turns this thread's entry of a permuted right-hand side into its entry of the solution.
template <int SIZE, class T>
__device__ T substitute(const T (&row)[SIZE], int n, int thread, T value) {
#pragma unroll
    for (int k = 0; k < SIZE; k++) {
        if (k < n) {
            T known = from_thread<SIZE>(value, k);
            value = thread > k ? value - row[k] * known : value;
        }
    }
#pragma unroll
    for (int k = SIZE - 1; k >= 0; k--) {
        if (k < n) {
            T known = from_thread<SIZE>(value, k) / from_thread<SIZE>(row[k], k);
            value = thread == k ? known : thread < k ? value - row[k] * known : value;
        }
    }
    return value;
}

struct MatrixStrides {
    int64 row, column;
};

template <class T, int SIZE>
__global__ void __launch_bounds__(SOLVE_THREADS)
    solve(const T* __restrict__ a, const T* __restrict__ b, T* __restrict__ x, int* __restrict__ status, int64 systems,
          int64 order, int64 columns, int64 slices, int64 slice_columns, MatrixStrides a_strides,
          MatrixStrides b_strides, const __grid_constant__ Walk<2> batch) {
    int n = static_cast<int>(order);
    int thread = threadIdx.x % SIZE;
    int64 task = global_thread() / SIZE;
    int64 system = task / slices;
    int64 first_column = task % slices * slice_columns;
    // Threads with nothing to do stay, on the identity, because every shuffle involves the whole warp.
    bool active = system < systems && thread < n;
    auto offsets = batch.locate(active ? system : 0);

    T row[SIZE];
    bool finite = true;
#pragma unroll
    for (int j = 0; j < SIZE; j++) {
        row[j] = active && j < n ? a[offsets.of[0] + thread * a_strides.row + j * a_strides.column]
                                 : convert<T>(j == thread ? 1 : 0);
        finite &= is_finite(row[j]);
    }
    bool non_finite = group_ballot<SIZE>(!finite) != 0;

    int origin;
    bool singular = factorise<SIZE>(row, n, thread, origin);
    if (active && thread == 0 && first_column == 0) {
        status[system] = non_finite ? STATUS_NON_FINITE : singular ? STATUS_SINGULAR : STATUS_OK;
    }

    bool failed = non_finite || singular;
    for (int64 column = first_column; column < first_column + slice_columns; column++) {
        bool wanted = active && column < columns;
        // Only NaNs can make a row past n a pivot, and B has no such row.
        T side = wanted && origin < n ? b[offsets.of[1] + origin * b_strides.row + column * b_strides.column] : T{};
        T solution = substitute<SIZE>(row, n, thread, side);
        if (wanted) {
            x[(system * n + thread) * columns + column] = failed ? not_a_number<T>() : solution;
        }
    }
}
