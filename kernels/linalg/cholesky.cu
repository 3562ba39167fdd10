// The lower Cholesky factors of a batch of row-major matrices, from their lower triangles.
//
// Up to order 32, GROUP adjacent threads hold a matrix in registers, each with a few whole rows. Each step divides a
// column by the root of its diagonal entry, and shuffles it round to update the columns to its right. Larger matrices
// are factorised in the same way a panel at a time; see panels.cuh.
//
// The updates of a tiny diagonal entry would be subnormal, and lose digits. So its row and its column are multiplied by
// a power of two, and that row of the factor is divided by it afterwards.
#include "linalg/panels.cuh"
#include "linalg/runs.cuh"
#include "linalg/scaling.cuh"

template <class T>
__device__ T lower_part(int i, int j, T entry) {
    return j < i ? entry : j == i ? convert<T>(real_part(entry)) : T{};
}

// The numbers of Factorisations.liftsOf.
template <class T>
constexpr RealOf<T> LIFT = IS_SINGLE<T> ? 0x1p40 : 0x1p300;

template <class T>
__device__ bool is_tiny(T diagonal) {
    constexpr int TINY = IS_SINGLE<T> ? -90 : -900;
    return magnitude(real_part(diagonal)) < MAGNITUDE_AT<T, TINY>;
}

template <class T>
__device__ T lifted(T entry, bool by_row, bool by_column) {
    return entry * (by_row ? LIFT<T> : 1) * (by_column ? LIFT<T> : 1);
}

template <class T>
__device__ T lowered(T entry, bool by_row) {
    return entry * (by_row ? 1 / LIFT<T> : 1);
}

// Factorises the top square, and solves for any rows below it. Returns whether the square was positive definite.
template <class T, int ROWS, int N, int GROUP>
__device__ bool factorise(Rows<T, ROWS, N, GROUP>& a) {
    using Real = RealOf<T>;
    bool definite = true;
#pragma unroll
    for (int k = 0; k < N; k++) {
        Real square = Lanes<GROUP>::from(k, real_part(a.at[k / GROUP][k]));
        // Only an indefinite matrix can overflow, and that leaves a NaN or a negative number here.
        definite &= square > 0;
        Real root = sqrt(square), reciprocal = 1 / root;
#pragma unroll
        for (int slot = k / GROUP; slot < a.SLOTS; slot++) {
            T quotient = a.at[slot][k] * reciprocal;
            quotient = quotient + (a.at[slot][k] - quotient * root) * reciprocal;
            a.at[slot][k] = a.row_in(slot) == k ? convert<T>(root) : quotient;
        }
#pragma unroll
        for (int j = k + 1; j < N; j++) {
            T factor = conjugate(Lanes<GROUP>::from(j, a.at[j / GROUP][k]));
#pragma unroll
            for (int slot = j / GROUP; slot < a.SLOTS; slot++) {
                a.at[slot][j] = minus_product(a.at[slot][j], a.at[slot][k], factor);
            }
        }
    }
    a.each([](int i, int j, T& entry) { entry = j <= i ? entry : T{}; });
    return definite;
}

__device__ inline ItemStatus status_of_cholesky(bool finite, bool definite) {
    return !finite ? STATUS_NON_FINITE : definite ? STATUS_OK : STATUS_NOT_POSITIVE_DEFINITE;
}

template <class T, int N, int GROUP>
__global__ void __launch_bounds__(RUN_THREADS) small_cholesky(const T* __restrict__ all_a, T* __restrict__ factors,
                                                              ItemStatus* __restrict__ statuses, int64 count) {
    int64 item = global_thread() / GROUP;
    Rows<T, N, N, GROUP> a;
    a.load(item_of(all_a, item, count, N * N));
    unsigned tiny = 0;
#pragma unroll
    for (int k = 0; k < N; k++) {
        tiny |= Lanes<GROUP>::member() == k % GROUP && is_tiny(a.at[k / GROUP][k]) ? 1u << k : 0;
    }
    a.each([](int i, int j, T& entry) { entry = lower_part(i, j, entry); });
    bool finite = a.is_all_finite();
    bool lifts = __any_sync(WHOLE_WARP, tiny != 0);
    if (lifts) {
        tiny = Lanes<GROUP>::united(tiny);
        a.each([&](int i, int j, T& entry) { entry = lifted(entry, tiny >> i & 1, tiny >> j & 1); });
    }
    ItemStatus status = status_of_cholesky(finite, factorise(a));
    if (lifts) {
        a.each([&](int i, int, T& entry) { entry = lowered(entry, tiny >> i & 1); });
    }
    a.blank_if(status != STATUS_OK);
    a.store(item_of(factors, item, count, N * N));
    if (item < count && Lanes<GROUP>::member() == 0) {
        statuses[item] = status;
    }
}

// Each warp factorises the panel's top square for itself, beside its own rows, so the steps need no barrier.
template <class T, int THREADS, int WIDTH>
__device__ bool factorise_panel(Panel<T, THREADS, WIDTH>& panel, const T* corner, int stride, int rows) {
    int thread = threadIdx.x, lane = thread % WARP, width = min(WIDTH, rows);
    if (thread - lane >= rows) {
        return true;
    }
    Rows<T, 2 * WARP, WIDTH, WARP> a;
    read_row(a.at[0], corner + lane * stride, lane < width ? width : 0);
    read_row(a.at[1], corner + thread * stride, thread < rows ? width : 0);
    a.each([&](int i, int j, T& entry) { entry = i == j && i >= width ? convert<T>(1) : entry; });
    bool definite = factorise(a);
#pragma unroll
    for (int k = 0; k < WIDTH; k++) {
        T in_square = a.at[0][k], own = a.at[1][k];
        panel.at[k][thread] = thread < WIDTH ? in_square : own;
    }
    return definite;
}

// `scratch` has, for each matrix, n rows that are padded to whole tiles.
template <class T, int THREADS, int WIDTH>
__global__ void __launch_bounds__(THREADS) blocked_cholesky(const T* __restrict__ all_a, T* __restrict__ factors,
                                                            ItemStatus* statuses, T* scratch, int64 order) {
    __shared__ Panel<T, THREADS, WIDTH> panel;
    int n = static_cast<int>(order), stride = whole_tiles(n);
    int64 item = blockIdx.x;
    T* work = scratch + item * n * stride;
    T* factor = factors + item * n * n;
    const T* given = all_a + item * n * n;
    auto is_tiny_at = [&](int i) { return i < n && is_tiny(given[i * n + i]); };
    bool tiny = is_tiny_at(threadIdx.x);
    bool finite = copy_matrix(given, work, n, stride, [](int i, int j, T x) { return lower_part(i, j, x); });
    bool lifts = __syncthreads_or(tiny);
    if (lifts) {
        for (int j = threadIdx.x, i = j; i < n; i++) {
            work[i * stride + j] = lifted(work[i * stride + j], is_tiny_at(i), tiny);
        }
        __syncthreads();
    }
    bool definite = true;
    for (int first = 0; first < n; first += WIDTH) {
        T* corner = work + first * stride + first;
        definite &= factorise_panel(panel, corner, stride, n - first);
        __syncthreads();
        int k = threadIdx.x % WIDTH;
        for (int i = threadIdx.x / WIDTH; i < n && first + k < n; i += THREADS / WIDTH) {
            factor[i * n + first + k] = i < first ? T{} : panel.at[k][i - first];
        }
        // The tiles on and below the diagonal, row by row.
        int rows = max(n - first - WIDTH, 0), side = whole_tiles(rows) / TILE;
        for (int tile = threadIdx.x; tile < side * (side + 1) / 2; tile += THREADS) {
            int down = static_cast<int>((sqrtf(8.0f * tile + 1) - 1) / 2);
            int i = WIDTH + down * TILE, j = WIDTH + (tile - down * (down + 1) / 2) * TILE;
            update_tile<true>(corner + i * stride + j, stride, n - first - i, panel, i, panel, j);
        }
        __syncthreads();
    }
    ItemStatus status = status_of_cholesky(finite, __syncthreads_and(definite));
    for (int index = threadIdx.x; (lifts || status != STATUS_OK) && index < n * n; index += THREADS) {
        factor[index] = status == STATUS_OK ? lowered(factor[index], is_tiny_at(index / n)) : not_a_number<T>();
    }
    if (threadIdx.x == 0) {
        statuses[item] = status;
    }
}
