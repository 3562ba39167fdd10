// The lower Cholesky factors of a batch of row-major matrices, from their lower triangles. A block factorises a matrix
// a panel at a time, each as cholesky.cuh does a whole one; see panels.cuh.
#include "linalg/panels.cuh"
#include "registers/cholesky.cuh"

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
