// LAPACK's geev for a batch of small column-major matrices, with a warp for each; see schur.cuh.
//
// Each lane then finds whole eigenvectors, in complex numbers, by substituting up the block triangle.
#include "common/packs.cuh"
#include "linalg/schur.cuh"

// One lane's vector. Its entries lie n apart, so that neighbouring lanes read neighbouring memory.
struct Strided {
    complex128* first;
    int stride;

    __device__ complex128& operator[](int i) const { return first[i * stride]; }
};

// Finds the block triangle's eigenvector, and returns where its zeros begin. Where an eigenvalue repeats, a divisor is
// moved away from zero, and the entries can then grow so much that they must be scaled down.
template <class T>
__device__ int substitute(const Schur<T>& schur, int number, Strided x) {
    constexpr int MAX_EXPONENT = 100;
    complex128 value = schur.eigenvalue(number);
    double least = fmax(EPSILON<T> * size_of(value), Schur<T>::NEGLIGIBLE);
    auto entry = [&](int i, int j) { return convert<complex128>(schur.h(i, j)) - (i == j ? value : complex128{}); };
    auto divisor = [&](complex128 z) { return size_of(z) < least ? complex128{least, 0} : z; };
    int top = schur.block_of(number), end = top + 1 + schur.is_paired(number);
    x[top] = {1, 0};
    if (end - top == 2) {
        complex128 z = schur.pair_at(top).z;
        bool is_first = number == top || z == complex128{};
        x[top] = is_first ? z : entry(top, top + 1);
        x[top + 1] = is_first ? entry(top + 1, top) : -z;
    }
    while (true) {
        int exponent = max(exponent_of(x[top]), exponent_of(x[min(top + 1, end - 1)]));
        bool is_start = top == schur.block_of(number);
        for (int k = top; (is_start || exponent > MAX_EXPONENT) && k < end; k++) {
            x[k] = shifted(x[k], -exponent);
        }
        if (top == 0) {
            return end;
        }
        int known = top, bottom = top - 1;
        top = schur.block_of(bottom);
        auto side_of = [&](int i) {
            complex128 side = {};
            for (int k = known; k < end; k++) {
                side = minus_product(side, convert<complex128>(schur.h(i, k)), x[k]);
            }
            return side;
        };
        if (top == bottom) {
            x[top] = side_of(top) / divisor(entry(top, top));
            continue;
        }
        int pivot = size_of(entry(top, top)) < size_of(entry(bottom, top)) ? bottom : top, other = top + bottom - pivot;
        complex128 side = side_of(pivot), ratio = entry(other, top) / entry(pivot, top);
        x[bottom] = (side_of(other) - ratio * side) / divisor(entry(other, bottom) - ratio * entry(pivot, bottom));
        x[top] = (side - entry(pivot, bottom) * x[bottom]) / entry(pivot, top);
    }
}

// The given matrix's eigenvector, with a length of 1. Unless it is real, its largest entry is made so.
template <class T>
__device__ void find_vector(const Schur<T>& schur, int number, Strided x, Strided vector) {
    int n = schur.n, end = substitute(schur, number, x), exponent = -(1 << 30);
    for (int i = 0; i < n; i++) {
        complex128 sum = {};
        for (int k = 0; k < end; k++) {
            sum = plus_product(sum, convert<complex128>(schur.basis(i, k)), x[k]);
        }
        vector[schur.origins[i]] = sum;
        exponent = sum == complex128{} ? exponent : max(exponent, exponent_of(sum) + schur.shifts[i]);
    }
    double squares = 0;
    int largest = schur.origins[0];
    for (int i = 0; i < n; i++) {
        complex128& entry = vector[schur.origins[i]];
        entry = shifted(entry, schur.shifts[i] - exponent);
        squares += squared_magnitude(entry);
        largest = squared_magnitude(entry) > squared_magnitude(vector[largest]) ? schur.origins[i] : largest;
    }
    complex128 turn = conjugate(vector[largest]) * rsqrt(squared_magnitude(vector[largest]));
    bool is_real = sizeof(T) == sizeof(double) && schur.eigenvalue(number).im == 0;
    double length = sqrt(squares);
    for (int i = 0; i < n; i++) {
        complex128 entry = is_real ? vector[i] : vector[i] * turn;
        vector[i] = {entry.re / length, i == largest ? 0 : entry.im / length};
    }
}

// A warp's `bench_bytes` of shared memory have two ints for each row. They then have the first `held` of its matrix and
// its basis, whose columns lie an odd number apart. Any other is worked on where it lies. `scratch` has room for two
// complex matrices for each that wants vectors.
template <class T>
__global__ void __launch_bounds__(EIG_THREADS)
    eig(T* matrices, complex128* values, T* all_vectors, int* info, complex128* scratch, int64 count, int64 order,
        int64 held, int64 bench_bytes) {
    int64 item = global_thread() / WARP;
    if (item >= count) {
        return;
    }
    int n = static_cast<int>(order), padded = n | 1;
    ColumnMajor<T> given = {matrices + item * n * n, n};
    ColumnMajor<T> vectors = {all_vectors == nullptr ? nullptr : all_vectors + item * n * n, n};
    int* numbers = reinterpret_cast<int*>(shared_memory() + threadIdx.x / WARP * bench_bytes);
    T* bench = reinterpret_cast<T*>(numbers + 2 * (n + n % 2));
    Schur<T> schur = {held > 0 ? ColumnMajor<T>{bench, padded} : given,
                      held > 1 ? ColumnMajor<T>{bench + n * padded, padded} : vectors, numbers, numbers + n, n};
    schur.share(0, held > 0 ? n * n : 0, [&](int index) { schur.h(index % n, index / n) = given.first[index]; });
    schur.balance();
    schur.reduce_to_hessenberg();
    bool has_converged = schur.triangulate();
    schur.share(0, 1, [&](int) { info[item] = !has_converged; });
    schur.share(0, n, [&](int i) { values[item * n + i] = shifted(schur.eigenvalue(i), schur.exponent); });
    if (vectors.first == nullptr || !has_converged) {
        return;
    }
    complex128* found = scratch + 2 * item * n * n;
    schur.share(0, n, [&](int j) { find_vector(schur, j, {found + n * n + j, n}, {found + j, n}); });
    schur.share(0, n * n, [&](int index) {
        int i = index % n, j = index / n;
        bool is_second_of_pair = sizeof(T) == sizeof(double) && values[item * n + j].im < 0;
        vectors(i, j) = is_second_of_pair ? convert<T>(found[i * n + j - 1].im) : convert<T>(found[i * n + j]);
    });
}
