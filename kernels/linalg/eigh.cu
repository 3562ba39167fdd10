// Eigenvalues, least first, and eigenvectors of a batch of row-major Hermitian matrices that fit in shared memory.
//
// A crew of SIZE threads, one for each row, takes a matrix. Reflections make it real and tridiagonal, and their product
// Q takes its place. The QL method then diagonalises it, which is a chain that only one thread can follow: the block's
// first threads each sweep one of its matrices, and the crews apply each sweep's rotations to Q.
#include "common/lanes.cuh"
#include "common/packs.cuh"
#include "linalg/reflector.cuh"
#include "linalg/tridiagonal.cuh"

// One matrix's part of the shared memory, which EighSteps.java measures. The matrix is column-major with an odd stride,
// so neither rows nor columns have bank conflicts.
template <class T>
struct Bench {
    using Real = RealOf<T>;

    int n, stride;
    Turn<Real>* turns;
    T *matrix, *taus, *update;
    Real *diagonal, *beside;
    Span* span;
    int* ranking;

    __device__ Bench(char* memory, int n)
        : n(n),
          stride(n | 1),
          turns(reinterpret_cast<Turn<Real>*>(memory)),
          matrix(reinterpret_cast<T*>(turns + n)),
          taus(matrix + n * stride),
          update(taus + n),
          diagonal(reinterpret_cast<Real*>(update + n)),
          beside(diagonal + n),
          span(reinterpret_cast<Span*>(beside + n)),
          ranking(reinterpret_cast<int*>(span + 1)) {}

    __device__ T& at(int i, int j) const { return matrix[j * stride + i]; }

    // Replaces x[j step] by `changed(j, x[j step])` from `first` on. The compiler would not move a read past a write.
    template <class Changed>
    __device__ void change(T* x, int step, int first, Changed changed) const {
        constexpr int AHEAD = 4;
        int j = first;
        for (; j + AHEAD <= n; j += AHEAD) {
            T results[AHEAD];
#pragma unroll
            for (int ahead = 0; ahead < AHEAD; ahead++) {
                results[ahead] = changed(j + ahead, x[(j + ahead) * step]);
            }
#pragma unroll
            for (int ahead = 0; ahead < AHEAD; ahead++) {
                x[(j + ahead) * step] = results[ahead];
            }
        }
        for (; j < n; j++) {
            x[j * step] = changed(j, x[j * step]);
        }
    }
};

// Fills both triangles from one, and returns the largest magnitude, or the largest of all if an entry is not finite.
template <int SIZE, class T>
__device__ unsigned read_matrix(const Bench<T>& bench, const T* __restrict__ a, int own, bool from_upper) {
    unsigned largest = 0;
#pragma unroll 8
    for (int i = 0; i < bench.n; i++) {
        if (own < bench.n && (from_upper ? own >= i : own <= i)) {
            T entry = a != nullptr ? a[i * bench.n + own] : T{};
            entry = i == own ? convert<T>(real_part(entry)) : entry;
            largest = max(largest, is_finite(entry) ? magnitude(entry) : ~0u);
            bench.at(own, i) = conjugate(entry);
            bench.at(i, own) = entry;
        }
    }
    Crew<SIZE>::sync();
    return Crew<SIZE>::largest(largest);
}

// Leaves reflector k in column k, below the diagonal.
template <int SIZE, class T>
__device__ void tridiagonalise(const Bench<T>& bench, int own) {
    int n = bench.n;
    for (int k = 0; k < n - 1; k++) {
        bool active = own > k && own < n;
        const T* reflected = &bench.at(0, k);
        T entry = active ? reflected[own] : T{}, alpha = reflected[k + 1];
        Crew<SIZE>::sync();
        Reflector<T> reflector(alpha, Crew<SIZE>::sum(own > k + 1 ? squared_magnitude(entry) : 0));
        T v = own == k + 1 ? convert<T>(1) : entry * reflector.factor;
        if (active) {
            bench.at(own, k) = v;
        } else if (own == k) {
            bench.beside[k] = reflector.beta;
            bench.taus[k] = reflector.tau;
        }
        Crew<SIZE>::sync();

        T w = {};
#pragma unroll 4
        for (int j = active ? k + 1 : n; j < n; j++) {
            w = plus_product(w, bench.at(own, j), reflected[j]);
        }
        w = reflector.tau * w;
        w = minus_product(w, reflector.tau * Crew<SIZE>::sum(conjugate(w) * v) * RealOf<T>(0.5), v);
        if (active) {
            bench.update[own] = w;
        }
        Crew<SIZE>::sync();
        bench.change(&bench.at(own, 0), bench.stride, active ? k + 1 : n, [&](int j, T x) {
            return minus_product(minus_product(x, v, conjugate(bench.update[j])), w, conjugate(reflected[j]));
        });
        Crew<SIZE>::sync();
    }
    if (own < n) {
        bench.diagonal[own] = real_part(bench.at(own, own));
        bench.beside[own] = own < n - 1 ? bench.beside[own] : 0;
    }
    Crew<SIZE>::sync();
}

// Multiplies the reflectors out from the last, so that Q grows into the room they leave. A thread takes a column.
template <int SIZE, class T>
__device__ void form_basis(const Bench<T>& bench, int own) {
    int n = bench.n;
    for (int k = n - 1; k >= 0; k--) {
        T* column = &bench.at(0, own);
        if (own >= k && own < n) {
            column[k] = convert<T>(own == k ? 1 : 0);
            if (own > k) {
                bench.at(own, k) = T{};
            }
        }
        Crew<SIZE>::sync();
        if (k > 0 && own >= k && own < n) {
            const T* v = &bench.at(0, k - 1);
            T dot = {};
#pragma unroll 4
            for (int i = k; i < n; i++) {
                dot = plus_product(dot, conjugate(v[i]), column[i]);
            }
            dot = bench.taus[k - 1] * dot;
            bench.change(column, 1, k, [&](int i, T x) { return minus_product(x, v[i], dot); });
        }
        Crew<SIZE>::sync();
    }
}

// Rotates one row of Q.
template <class T>
__device__ void apply_sweep(const Bench<T>& bench, int own) {
    constexpr int AHEAD = 4;
    Span span = *bench.span;
    T carried = bench.at(own, span.last);
    for (int last = span.last; last > span.first; last -= AHEAD) {
        T entries[AHEAD];
        Turn<RealOf<T>> turns[AHEAD];
#pragma unroll
        for (int ahead = 0; ahead < AHEAD; ahead++) {
            int i = max(last - 1 - ahead, span.first);
            entries[ahead] = bench.at(own, i);
            turns[ahead] = bench.turns[i];
        }
#pragma unroll
        for (int ahead = 0; ahead < AHEAD; ahead++) {
            if (last - ahead > span.first) {
                bench.at(own, last - ahead) = entries[ahead] * turns[ahead].sine + carried * turns[ahead].cosine;
                carried = entries[ahead] * turns[ahead].cosine - carried * turns[ahead].sine;
            }
        }
    }
    bench.at(own, span.first) = carried;
}

// Returns whether this thread's matrix converged. `led` is the matrix that it sweeps, if it `leads` one.
template <class T>
__device__ bool diagonalise(const Bench<T>& bench, int own, const Bench<T>& led, bool leads, bool with_vectors) {
    Tridiagonal<RealOf<T>> ql = {led.diagonal, led.beside, led.turns, led.n};
    __syncthreads();
    bool moving = leads;
    while (true) {
        if (leads) {
            do {
                moving = ql.advance();
                *led.span = moving ? ql.sweep() : Span{};
            } while (moving && !with_vectors);
        }
        if (!__syncthreads_or(moving)) {
            break;
        }
        if (own < bench.n) {
            apply_sweep(bench, own);
        }
        __syncthreads();
    }
    if (leads) {
        led.span->last = ql.is_diagonal();
    }
    __syncthreads();
    return bench.span->last;
}

// `all_vectors` is null when none are wanted.
template <class T, int SIZE>
__global__ void __launch_bounds__(EIGH_THREADS)
    eigh(const T* __restrict__ all_a, RealOf<T>* __restrict__ all_values, T* __restrict__ all_vectors,
         ItemStatus* __restrict__ statuses, int64 count, int64 from_upper, int64 order, int64 bench_bytes) {
    using Real = RealOf<T>;
    int n = static_cast<int>(order), own = threadIdx.x % SIZE, crews = blockDim.x / SIZE;
    int64 item = global_thread() / SIZE;
    auto bench_of = [&](int crew) { return Bench<T>(shared_memory() + crew * static_cast<int>(bench_bytes), n); };
    Bench<T> bench = bench_of(threadIdx.x / SIZE);

    unsigned largest = read_matrix<SIZE>(bench, item < count ? all_a + item * n * n : nullptr, own, from_upper);
    bool finite = largest != ~0u;
    Scale<Real> scale(largest);
    bench.change(&bench.at(own, 0), bench.stride, own < n ? 0 : n,
                 [&](int, T x) { return finite ? x * scale.down : T{}; });
    Crew<SIZE>::sync();
    tridiagonalise<SIZE>(bench, own);
    if (all_vectors != nullptr) {
        form_basis<SIZE>(bench, own);
    }
    bool converged =
        diagonalise(bench, own, bench_of(threadIdx.x % crews), threadIdx.x < crews, all_vectors != nullptr);
    ItemStatus status = !finite ? STATUS_NON_FINITE : converged ? STATUS_OK : STATUS_NO_CONVERGENCE;

    if (own < n) {
        bench.ranking[place_of(own, n, [&](int j) { return bench.diagonal[j]; })] = own;
    }
    Crew<SIZE>::sync();
    if (item >= count || own >= n) {
        return;
    }
    bool failed = status != STATUS_OK;
    int source = failed ? 0 : bench.ranking[own];
    all_values[item * n + own] = failed ? not_a_number<Real>() : bench.diagonal[source] * scale.up;
    for (int i = 0; all_vectors != nullptr && i < n; i++) {
        all_vectors[(item * n + i) * n + own] = failed ? not_a_number<T>() : bench.at(i, source);
    }
    if (own == 0) {
        statuses[item] = status;
    }
}
