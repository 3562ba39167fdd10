// The eigenvalues of a batch of large Hermitian matrices, which are given in full and overwritten.
//
// `reduce_column` is one step of Householder's reduction to tridiagonal form, and goes over the rest of the matrix
// once. Every block finishes the last step's update for the step's own column, and finds the new reflector from it.
// Each warp then updates some other columns, and multiplies them with that reflector. So no block waits for another.
// `bisect` then finds each eigenvalue by itself, by counting those below a guess.
#include "common/lanes.cuh"
#include "common/packs.cuh"
#include "linalg/reflector.cuh"

// What a matrix keeps between calls. Steps alternate between the two reflectors, and between their products with it.
template <class T>
struct Notes {
    double *diagonal, *squares_beside;
    Wide<T>* taus;
    T *reflectors, *products;

    __device__ Notes(char* all, int64 bytes_each, int64 item, int n)
        : diagonal(reinterpret_cast<double*>(all + item * bytes_each)),
          squares_beside(diagonal + n),
          taus(reinterpret_cast<Wide<T>*>(squares_beside + n)),
          reflectors(reinterpret_cast<T*>(taus + 2)),
          products(reflectors + 2 * n) {}
};

// a times the conjugate of b. Fusing would round an entry and its mirror image differently.
__device__ inline float mirrored_product(float a, float b) { return __fmul_rn(a, b); }
__device__ inline double mirrored_product(double a, double b) { return __dmul_rn(a, b); }

template <class Real>
__device__ Complex<Real> mirrored_product(Complex<Real> a, Complex<Real> b) {
    return {fma(a.re, b.re, mirrored_product(a.im, b.im)), mirrored_product(a.im, b.re) - mirrored_product(a.re, b.im)};
}

// Its vectors in shared memory start at row k.
template <class T>
__global__ void __launch_bounds__(EIGH_THREADS)
    reduce_column(T* matrices, char* all_notes, int64 note_bytes, int64 order, int64 step, int64 blocks_each) {
    using Block = Crew<EIGH_THREADS>;
    constexpr int WARPS = EIGH_THREADS / WARP, AT_ONCE = 32 / sizeof(T) < 4 ? 4 : 32 / sizeof(T);
    int n = static_cast<int>(order), k = static_cast<int>(step), rest = n - k, thread = threadIdx.x;
    unsigned blocks = static_cast<unsigned>(blocks_each), item = blockIdx.x / blocks, block = blockIdx.x % blocks;
    Notes<T> notes(all_notes, note_bytes, item, n);
    T* corner = matrices + (int64{item} * n + k) * n + k;
    T *v = reinterpret_cast<T*>(shared_memory()), *w = v + rest, *next = w + rest;
    int last = k % 2 * n + k, own = (k + 1) % 2 * n + k;

    Wide<T> tau = k > 0 ? notes.taus[k % 2] : Wide<T>{};
    double overlap = 0;
#pragma unroll 4
    for (int i = thread; i < rest; i += EIGH_THREADS) {
        T of_reflector = k > 0 ? notes.reflectors[last + i] : T{}, of_product = k > 0 ? notes.products[last + i] : T{};
        next[i] = corner[i];
        v[i] = of_reflector;
        w[i] = of_product;
        overlap += real_part(conjugate(widen(of_reflector)) * widen(of_product));
    }
    double excess = -0.5 * squared_magnitude(tau) * Block::sum(overlap);
    for (int i = thread; i < rest; i += EIGH_THREADS) {
        w[i] = convert<T>(tau * widen(w[i]) + widen(v[i]) * excess);
    }
    __syncthreads();
    auto updated = [&](T entry, int i, T v_j, T w_j) {
        return entry - (mirrored_product(v[i], w_j) + mirrored_product(w[i], v_j));
    };
    double below = 0;
    for (int i = thread; i < rest; i += EIGH_THREADS) {
        next[i] = updated(next[i], i, v[0], w[0]);
        below += i > 1 ? squared_magnitude(widen(next[i])) : 0;
    }
    below = Block::sum(below);
    Reflector<Wide<T>> reflector(rest > 1 ? widen(next[1]) : Wide<T>{}, below);
    if (block == 0 && thread == 0) {
        notes.diagonal[k] = real_part(next[0]);
        notes.squares_beside[k] = reflector.beta * reflector.beta;
        notes.taus[(k + 1) % 2] = reflector.tau;
    }
    __syncthreads();
    for (int i = 1 + thread; i < rest; i += EIGH_THREADS) {
        next[i] = i == 1 ? convert<T>(1) : convert<T>(widen(next[i]) * reflector.factor);
        if (block == 0) {
            notes.reflectors[own + i] = next[i];
        }
    }
    __syncthreads();

    for (int j = 1 + block * WARPS + thread / WARP; j < rest; j += blocks * WARPS) {
        T* column = corner + j * n;
        T v_j = v[j], w_j = w[j], product = {};
        for (int first = 1 + thread % WARP; first < rest; first += AT_ONCE * WARP) {
            T entries[AT_ONCE];
#pragma unroll
            for (int index = 0; index < AT_ONCE; index++) {
                entries[index] = first + index * WARP < rest ? column[first + index * WARP] : T{};
            }
#pragma unroll
            for (int index = 0; index < AT_ONCE; index++) {
                int i = first + index * WARP;
                if (i < rest) {
                    T entry = updated(entries[index], i, v_j, w_j);
                    column[i] = entry;
                    product = plus_product(product, conjugate(entry), next[i]);
                }
            }
        }
        product = Crew<WARP>::sum(product);
        if (thread % WARP == 0) {
            notes.products[own + j] = product;
        }
    }
}

// Numbers as integers in the same order. Bisecting those finds a tiny eigenvalue to as many digits as a large one.
__device__ inline int64 rank_of(float x) { return __float_as_int(x); }
__device__ inline int64 rank_of(double x) { return __double_as_longlong(x); }

template <class Real>
__device__ Real of_rank(int64 rank) {
    int64 size = rank < 0 ? -rank : rank;
    Real x = IS_SINGLE<Real> ? __int_as_float(static_cast<int>(size)) : static_cast<Real>(__longlong_as_double(size));
    return rank < 0 ? -x : x;
}

// How many eigenvalues are at most x: the pivots of the matrix less x that are not positive.
__device__ inline int count_up_to(double x, const double* diagonal, const double* squares_beside, int n) {
    int count = 0;
    double carried = 0;
#pragma unroll 4
    for (int i = 0; i < n; i++) {
        double pivot = diagonal[i] - x - carried;
        count += pivot <= 0;
        carried = squares_beside[i] / (pivot == 0 ? -0x1p-1022 : pivot);
    }
    return count;
}

// BISECTION_LANES threads share an eigenvalue, and each tries another guess.
template <class T>
__global__ void bisect(char* all_notes, RealOf<T>* values, int64 note_bytes, int64 order, int64 count) {
    using Real = RealOf<T>;
    using Guessers = Lanes<BISECTION_LANES>;
    int n = static_cast<int>(order);
    int64 number = global_thread() / BISECTION_LANES, value = min(number, count * n - 1);
    Notes<T> notes(all_notes, note_bytes, value / n, n);
    // No eigenvalue of a scaled matrix comes near this. The one that is sought lies above `low`, and at most at `high`.
    int64 high = rank_of(static_cast<Real>(IS_SINGLE<T> ? 0x1p100 : 0x1p500)), low = -high;
    while (__any_sync(WHOLE_WARP, high > low + 1)) {
        uint64 gap = static_cast<uint64>(high) - low, part = max(1ULL, gap / (BISECTION_LANES + 1));
        auto guess = [&](int lane) { return static_cast<int64>(low + min(gap, part * (lane + 1))); };
        bool suffices =
            count_up_to(of_rank<Real>(guess(Guessers::member())), notes.diagonal, notes.squares_beside, n) > value % n;
        int first = BISECTION_LANES - Guessers::largest(suffices ? BISECTION_LANES - Guessers::member() : 0);
        if (gap > 1) {
            high = first < BISECTION_LANES ? guess(first) : high;
            low = first > 0 ? guess(first - 1) : low;
        }
    }
    if (number == value && Guessers::member() == 0) {
        values[value] = of_rank<Real>(high);
    }
}
