// Eigenvalues, least first, and eigenvectors of a batch of row-major Hermitian matrices so small that a thread takes
// one, by the cyclic Jacobi method: each rotation zeroes a pair of entries, and their product is the eigenvectors.
#include "linalg/jacobi.cuh"
#include "linalg/tiny.cuh"

// Works on the upper triangle. Returns whether it rotated anything.
template <class T, int N>
__device__ bool sweep(Rows<T, N, N>& a, Rows<T, N, N>& v) {
    bool rotated = false;
    each_pair<N>([&](int p, int q) {
        RealOf<T> alpha = real_part(a.at[p][p]), beta = real_part(a.at[q][q]);
        RealOf<T> rounding = EPSILON<T> * EPSILON<T> / 4 * fabs(alpha * beta);
        if (squared_magnitude(a.at[p][q]) > fmax(rounding, LEAST_SQUARE<T>)) {
            Rotation<T> rotation(alpha, beta, a.at[p][q]);
            a.at[p][p] = convert<T>(alpha - rotation.shift);
            a.at[q][q] = convert<T>(beta + rotation.shift);
            a.at[p][q] = T{};
#pragma unroll
            for (int i = 0; i < N; i++) {
                if (i != p && i != q) {
                    T x = i < p ? a.at[i][p] : conjugate(a.at[p][i]);
                    T y = i < q ? a.at[i][q] : conjugate(a.at[q][i]);
                    rotation.apply(x, y);
                    a.at[min(i, p)][max(i, p)] = i < p ? x : conjugate(x);
                    a.at[min(i, q)][max(i, q)] = i < q ? y : conjugate(y);
                }
                rotation.apply(v.at[i][p], v.at[i][q]);
            }
            rotated = true;
        }
    });
    return rotated;
}

template <class T, int N, bool WITH_VECTORS>
__global__ void __launch_bounds__(RUN_THREADS)
    tiny_eigh(const T* __restrict__ all_a, RealOf<T>* __restrict__ all_values, T* __restrict__ all_vectors,
              ItemStatus* __restrict__ statuses, int64 count, int64 from_upper) {
    using Real = RealOf<T>;
    int64 item = global_thread();
    Rows<T, N, N> given, a;
    given.load(item_of(all_a, item, count, N * N));
    a.each([&](int i, int j, T& entry) {
        T upper = given.at[i][j], lower = conjugate(given.at[j][i]);
        entry = j < i ? T{} : j == i ? convert<T>(real_part(upper)) : from_upper ? upper : lower;
    });
    bool finite = a.is_all_finite();
    Real scale = normalise(a, [](int) { return true; });
    auto vectors = identity<T, N, N>();
    ItemStatus status = sweep_until_still(finite, [&] { return sweep(a, vectors); });

    Rows<Real, 1, N> values;
    values.each([&](int, int j, Real& value) { value = real_part(a.at[j][j]) * scale; });
    each_pair<N>([&](int p, int q) {
        bool disordered = values.at[0][q] < values.at[0][p];
        exchange_columns_if(disordered, values, p, q);
        exchange_columns_if(disordered, vectors, p, q);
    });
    values.blank_if(status != STATUS_OK);
    values.store(item_of(all_values, item, count, N));
    if constexpr (WITH_VECTORS) {
        vectors.blank_if(status != STATUS_OK);
        vectors.store(item_of(all_vectors, item, count, N * N));
    }
    if (item < count) {
        statuses[item] = status;
    }
}
