// Solves with triangles, or with the factors and pivots of an LU, for a batch of column-major matrices. The solutions
// replace the right-hand sides.
//
// Both kernels solve a square of order SIZE with as many lanes. Each has a row of the square and its entry of one
// right-hand side, and the unknowns pass from lane to lane as they are found.
#include "common/lanes.cuh"
#include "common/packs.cuh"
#include "linalg/scaling.cuh"

enum class Factors { LOWER, UNIT_LOWER, UPPER, LU, PIVOTS };

template <Factors FACTORS>
constexpr bool HAS_PIVOTS = FACTORS == Factors::LU || FACTORS == Factors::PIVOTS;
template <Factors FACTORS>
constexpr bool HAS_LOWER = FACTORS != Factors::UPPER && FACTORS != Factors::PIVOTS;
template <Factors FACTORS>
constexpr bool HAS_UPPER = FACTORS == Factors::UPPER || FACTORS == Factors::LU;

// A task is a strip of one matrix's right-hand sides. The systems may be diagonal blocks of matrices of order `stride`.
struct Systems {
    int64 count, order, stride, columns, strips, strip_width;
};

template <class T, int SIZE>
struct Square {
    T row[SIZE];
    Divisor<T> diagonal;
    int order;

    // The lanes past its order act as rows of the identity.
    __device__ Square(const T* corner, int stride, int order)
        : diagonal(Lanes<SIZE>::member() < order ? corner[Lanes<SIZE>::member() * (stride + 1)] : convert<T>(1)),
          order(order) {
        int i = Lanes<SIZE>::member();
#pragma unroll
        for (int k = 0; k < SIZE; k++) {
            row[k] = i < order && k < order ? corner[k * stride + i] : T{};
        }
    }

    template <bool IS_LOWER, bool HAS_UNIT_DIAGONAL>
    __device__ T solve(T x) const {
        int i = Lanes<SIZE>::member();
#pragma unroll
        for (int step = 0; step < SIZE; step++) {
            int k = IS_LOWER ? step : SIZE - 1 - step;
            if (k < order) {
                T known = Lanes<SIZE>::from(k, HAS_UNIT_DIAGONAL ? x : diagonal.into(x));
                x = i == k ? known : (i > k) == IS_LOWER ? minus_product(x, row[k], known) : x;
            }
        }
        return x;
    }
};

// For matrices that are one square.
template <class T, Factors FACTORS, int SIZE>
__global__ void __launch_bounds__(SUBSTITUTION_THREADS)
    substitute_square(const T* __restrict__ matrices, const int* __restrict__ pivots, T* all_sides, Systems systems) {
    int64 task = global_thread() / SIZE, number = systems.strips == 1 ? task : task / systems.strips;
    int64 item = min(number, systems.count - 1), left = (task - number * systems.strips) * systems.strip_width;
    int n = static_cast<int>(systems.order), i = Lanes<SIZE>::member(), source = i;
    int width = number == item && i < n ? static_cast<int>(min(systems.columns - left, systems.strip_width)) : 0;
    int stride = static_cast<int>(systems.stride);
    Square<T, SIZE> square(matrices + item * stride * stride, stride, n);
    if (HAS_PIVOTS<FACTORS>) {
        int own = i < n ? pivots[item * n + i] - 1 : i;
        for (int k = n - 1; k >= 0; k--) {
            int pivot = Lanes<SIZE>::from(k, own);
            source = source == k ? pivot : source == pivot ? k : source;
        }
    }
    T* sides = all_sides + (item * systems.columns + left) * stride + i;
    T next = width > 0 ? *sides : T{};
    for (int j = 0; j < systems.strip_width; j++) {
        T x = HAS_PIVOTS<FACTORS> ? Lanes<SIZE>::from(source, next) : next;
        next = j + 1 < width ? sides[(j + 1) * stride] : T{};
        if (HAS_LOWER<FACTORS>) {
            x = square.template solve<true, FACTORS != Factors::LOWER>(x);
        }
        if (HAS_UPPER<FACTORS>) {
            x = square.template solve<false, false>(x);
        }
        if (j < width) {
            sides[j * stride] = x;
        }
    }
}

// One triangle, a panel of SIZE columns at a time. `x` has `width` right-hand sides, `spacing` apart.
template <bool IS_LOWER, bool HAS_UNIT_DIAGONAL, int SIZE, class T>
__device__ void sweep(const T* __restrict__ a, int n, int stride, T* x, int spacing, int width) {
    constexpr int PACK = 16 / sizeof(T);
    for (int done = 0; done < n; done += SIZE) {
        int first = IS_LOWER ? done : (n - 1 - done) / SIZE * SIZE, size = min(SIZE, n - first);
        int top = IS_LOWER ? first + SIZE : 0, bottom = IS_LOWER ? n : first;
        T row[SIZE];
        auto fetch = [&](int i) {
#pragma unroll
            for (int k = 0; k < SIZE; k++) {
                row[k] = i < bottom && k < size ? a[(first + k) * stride + i] : T{};
            }
        };
        // It arrives while the square is being solved.
        fetch(top + threadIdx.x);
        if (threadIdx.x / WARP * WARP / SIZE < width) {
            Square<T, SIZE> square(a + first * stride + first, stride, size);
            for (int of_warp = threadIdx.x / WARP * WARP / SIZE; of_warp < width; of_warp += blockDim.x / SIZE) {
                int j = of_warp + threadIdx.x % WARP / SIZE, i = Lanes<SIZE>::member();
                T* entry = x + j * spacing + first + i;
                T solved = square.template solve<IS_LOWER, HAS_UNIT_DIAGONAL>(j < width && i < size ? *entry : T{});
                if (j < width) {
                    *entry = i < size ? solved : T{};
                }
            }
        }
        __syncthreads();
        for (int i = top + threadIdx.x; i < bottom; fetch(i += blockDim.x)) {
#pragma unroll 2
            for (int j = 0; j < width; j++) {
                // The products are often far smaller than the entry, and would each lose digits to it.
                T sum = {};
#pragma unroll
                for (int k = 0; k < SIZE; k += PACK) {
                    auto known = load_pack<PACK>(x + j * spacing + first + k);
#pragma unroll
                    for (int index = 0; index < PACK; index++) {
                        sum = plus_product(sum, row[k + index], known.of[index]);
                    }
                }
                x[j * spacing + i] = x[j * spacing + i] - sum;
            }
        }
        __syncthreads();
    }
}

// For larger matrices. A block holds its strip in shared memory, with each column padded to whole panels, and after it
// the place that each row comes from.
template <class T, Factors FACTORS, int SIZE>
__global__ void __launch_bounds__(2 * SUBSTITUTION_THREADS)
    substitute_panels(const T* __restrict__ matrices, const int* __restrict__ pivots, T* all_sides, Systems systems) {
    int64 item = blockIdx.x / systems.strips, left = (blockIdx.x - item * systems.strips) * systems.strip_width;
    int n = static_cast<int>(systems.order), spacing = (n + SIZE - 1) / SIZE * SIZE;
    int width = static_cast<int>(min(systems.columns - left, systems.strip_width));
    T* x = reinterpret_cast<T*>(shared_memory());
    int* sources = reinterpret_cast<int*>(x + systems.strip_width * spacing);
    int stride = static_cast<int>(systems.stride);
    T* sides = all_sides + (item * systems.columns + left) * stride;
    if (HAS_PIVOTS<FACTORS>) {
        int* swaps = reinterpret_cast<int*>(x);
        for (int i = threadIdx.x; i < n; i += blockDim.x) {
            sources[i] = i;
            swaps[i] = pivots[item * n + i] - 1;
        }
        __syncthreads();
        for (int k = 0; threadIdx.x == 0 && k < n; k++) {
            exchange(sources[k], sources[swaps[k]]);
        }
        __syncthreads();
    }
    for (int i = threadIdx.x; i < n; i += blockDim.x) {
        int source = HAS_PIVOTS<FACTORS> ? sources[i] : i;
#pragma unroll 4
        for (int j = 0; j < width; j++) {
            x[j * spacing + i] = sides[j * stride + source];
        }
    }
    __syncthreads();
    if (HAS_LOWER<FACTORS>) {
        sweep<true, FACTORS != Factors::LOWER, SIZE>(matrices + item * stride * stride, n, stride, x, spacing, width);
    }
    if (HAS_UPPER<FACTORS>) {
        sweep<false, false, SIZE>(matrices + item * stride * stride, n, stride, x, spacing, width);
    }
    for (int i = threadIdx.x; i < n; i += blockDim.x) {
        for (int j = 0; j < width; j++) {
            sides[j * stride + i] = x[j * spacing + i];
        }
    }
}
