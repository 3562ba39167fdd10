// Brings a general matrix of float64 or complex128 to a block triangle, whose blocks have one row or two. A warp works
// on one matrix, and every lane computes the same scalars.
//
// The steps are LAPACK's: permuting and balancing, Householder's reduction to Hessenberg form, and Francis's
// double-shift QR iteration (Golub and Van Loan, section 7.5). Complex matrices take two shifts at a time as well. A
// block of two rows is left as it is, since a formula gives its eigenvalues and vectors.
#pragma once

#include "common/lanes.cuh"
#include "elementwise/complex_math.cuh"
#include "linalg/reflector.cuh"

template <class T>
__device__ double size_of(T x) {
    return fabs(real_part(x)) + fabs(imaginary_part(x));
}

template <class T>
struct ColumnMajor {
    T* first;
    int stride;

    __device__ T& operator()(int i, int j) const { return first[j * stride + i]; }
};

// The eigenvalues of [a b; c d]. The first has the vector (z, c), and the second, which lies nearer d, has (b, -z). Of
// a real matrix's conjugate pair, the first lies above the real axis.
template <class T>
struct TwoByTwo {
    complex128 first, second, z;

    __device__ TwoByTwo(T a, T b, T c, T d) {
        T half_gap = (a - d) * 0.5, product = b * c, discriminant = half_gap * half_gap + product;
        complex128 gap = convert<complex128>(half_gap);
        if (sizeof(T) == sizeof(double) && real_part(discriminant) < 0) {
            first = {real_part(a + d) * 0.5, sqrt(-real_part(discriminant))};
            second = conjugate(first);
            z = {gap.re, first.im};
            return;
        }
        complex128 root = sizeof(T) == sizeof(double) ? complex128{sqrt(real_part(discriminant)), 0}
                                                      : complex_math::root(convert<complex128>(discriminant));
        z = gap.re * root.re + gap.im * root.im < 0 ? gap - root : gap + root;
        T change = z == complex128{} ? T{} : product / convert<T>(z);
        first = convert<complex128>(a + change);
        second = convert<complex128>(d - change);
    }
};

// The given matrix is P D Z H Z' D^-1 P' times two to the `exponent`. Without `basis`, which is Z, only the blocks on
// the diagonal of H are kept right.
template <class T>
struct Schur {
    // Beside the largest entry, which is near 1. The square of anything larger is far from underflow.
    static constexpr double NEGLIGIBLE = 0x1p-400;
    static constexpr int MAX_BALANCING_SWEEPS = 1000, SWEEPS_PER_ROW = 30, SWEEPS_PER_SURPRISE = 10;

    ColumnMajor<T> h, basis;
    // For each row: the one that it was, and the exponent of its entry of D.
    int *origins, *shifts;
    int n, exponent;

    // Shares out the indices from `first` up to `end`, and waits for all.
    template <class Work>
    static __device__ void share(int first, int end, Work work) {
        __syncwarp();
        for (int index = first + threadIdx.x % WARP; index < end; index += WARP) {
            work(index);
        }
        __syncwarp();
    }

    // The last of those indices that passes, or the one before the first.
    template <class Test>
    static __device__ int last_where(int first, int end, Test test) {
        for (; end > first; end -= WARP) {
            int index = end - WARP + static_cast<int>(threadIdx.x % WARP);
            if (unsigned found = __ballot_sync(WHOLE_WARP, index >= first && test(index))) {
                return end - 1 - __clz(found);
            }
        }
        return first - 1;
    }

    __device__ void swap(int a, int b) {
        share(0, n, [&](int i) { exchange(h(i, a), h(i, b)); });
        share(0, n, [&](int j) { exchange(h(a, j), h(b, j)); });
        share(0, 1, [&](int) { exchange(origins[a], origins[b]); });
    }

    __device__ void balance() {
        share(0, n, [&](int i) {
            origins[i] = i;
            shifts[i] = 0;
        });
        // A row or a column with nothing off the diagonal shows an eigenvalue. Moved to the edge, it stays exact.
        int low = 0, end = n;
        auto find_alone = [&](bool is_row) {
            return last_where(low, end, [&](int line) {
                int other = low;
                while (other < end && (other == line || (is_row ? h(line, other) : h(other, line)) == T{})) {
                    other++;
                }
                return other == end;
            });
        };
        for (int row = find_alone(true); row >= low; row = find_alone(true)) {
            swap(row, --end);
        }
        for (int column = find_alone(false); column >= low; column = find_alone(false)) {
            swap(column, low++);
        }

        bool has_changed = true;
        for (int sweep = 0; has_changed && sweep < MAX_BALANCING_SWEEPS; sweep++) {
            has_changed = false;
            for (int line = low; line < end; line++) {
                has_changed |= balance(line, low, end);
            }
        }

        int largest = EXPONENT_OF_ZERO;
        share(0, (end - low) * (end - low), [&](int index) {
            largest = max(largest, exponent_of(h(low + index % (end - low), low + index / (end - low))));
        });
        exponent = Crew<WARP>::largest(largest);
        exponent = exponent == EXPONENT_OF_ZERO ? 0 : max(-MAX_SHIFT, min(exponent, MAX_SHIFT));
        share(0, n * n, [&](int index) { h(index % n, index / n) = shifted(h(index % n, index / n), -exponent); });
    }

    // No entry comes in above two to the 341, so none overflows by these.
    static constexpr int MAX_SHIFT = 300;

    // Returns whether it was worth making the line's row and column about equally large.
    __device__ bool balance(int line, int low, int end) {
        double column = 0, row = 0;
        share(low, end, [&](int other) {
            column += size_of(h(other, line));
            row += size_of(h(line, other));
        });
        column = Crew<WARP>::sum(column);
        row = Crew<WARP>::sum(row);
        if (column == 0 || row == 0) {
            return false;
        }
        int shift = (ilogb(row) - ilogb(column)) / 2;
        // The entries outside the balanced square grow with the shift, and must stay finite.
        shift = low == 0 && end == n ? shift : max(-MAX_SHIFT, min(shifts[line] + shift, MAX_SHIFT)) - shifts[line];
        if (!(shifted(column, shift) + shifted(row, -shift) < 0.95 * (column + row))) {
            return false;
        }
        share(0, n, [&](int other) {
            if (other == line) {
                shifts[line] += shift;
            } else {
                h(other, line) = shifted(h(other, line), shift);
                h(line, other) = shifted(h(line, other), -shift);
            }
        });
        return true;
    }

    __device__ void reduce_to_hessenberg() {
        if (basis.first != nullptr) {
            share(0, n * n, [&](int index) { basis(index % n, index / n) = convert<T>(index % n == index / n); });
        }
        for (int k = 0; k + 2 < n; k++) {
            double below = 0;
            share(k + 2, n, [&](int i) { below += squared_magnitude(h(i, k)); });
            Reflector<T> reflector(h(k + 1, k), Crew<WARP>::sum(below));
            T* v = &h(0, k);
            share(k + 1, n, [&](int i) { v[i] = i == k + 1 ? convert<T>(1) : v[i] * reflector.factor; });
            auto reflect = [&](T* line, int stride, bool is_column) {
                T sum = {};
#pragma unroll 4
                for (int i = k + 1; i < n; i++) {
                    sum = plus_product(sum, line[i * stride], is_column ? conjugate(v[i]) : v[i]);
                }
                sum = sum * (is_column ? conjugate(reflector.tau) : reflector.tau);
#pragma unroll 4
                for (int i = k + 1; i < n; i++) {
                    line[i * stride] = minus_product(line[i * stride], sum, is_column ? v[i] : conjugate(v[i]));
                }
            };
            if (!(reflector.tau == T{})) {
                share(k + 1, n, [&](int j) { reflect(&h(0, j), 1, true); });
                share(0, n, [&](int i) { reflect(&h(i, 0), h.stride, false); });
                share(0, basis.first == nullptr ? 0 : n, [&](int i) { reflect(&basis(i, 0), basis.stride, false); });
            }
            share(k + 1, n, [&](int i) { v[i] = convert<T>(i == k + 1 ? reflector.beta : 0); });
        }
    }

    // Whether the entry left of the diagonal can count as zero, by the test of Ahues and Tisseur.
    __device__ bool splits_above(int i) const {
        double beneath = size_of(h(i, i - 1)), near = size_of(h(i - 1, i - 1)) + size_of(h(i, i));
        if (near == 0) {
            near = (i > 1 ? size_of(h(i - 1, i - 2)) : 0) + (i + 1 < n ? size_of(h(i + 1, i)) : 0);
        }
        if (beneath <= NEGLIGIBLE || beneath > EPSILON<T> * near) {
            return beneath <= NEGLIGIBLE;
        }
        double gap = size_of(h(i - 1, i - 1) - h(i, i));
        return beneath * size_of(h(i - 1, i)) <= fmax(NEGLIGIBLE * NEGLIGIBLE, EPSILON<T> * size_of(h(i, i)) * gap);
    }

    // The eigenvalues of the last two rows, or now and then others, which end a cycle. Of two real ones, the nearer
    // serves twice.
    __device__ TwoByTwo<T> shifts_for(int low, int high, int sweep) const {
        if (sweep % SWEEPS_PER_SURPRISE == 0) {
            bool at_top = sweep / SWEEPS_PER_SURPRISE % 2 == 1;
            int row = at_top ? low + 1 : high - 1;
            double size = size_of(h(row, row - 1)) + size_of(h(row + 1, row));
            T centre = (at_top ? h(low, low) : h(high, high)) + convert<T>(0.75 * size);
            return {centre, convert<T>(-0.4375 * size), convert<T>(size), centre};
        }
        TwoByTwo<T> pair(h(high - 1, high - 1), h(high - 1, high), h(high, high - 1), h(high, high));
        if (sizeof(T) == sizeof(double) && pair.first.im == 0) {
            pair.first = pair.second;
        }
        return pair;
    }

    // Chases a bulge down the rows from `low` to `high`, of which there are at least three.
    __device__ void sweep(int low, int high, TwoByTwo<T> pair) {
        complex128 first = convert<complex128>(h(low, low)) - pair.first,
                   second = convert<complex128>(h(low, low)) - pair.second;
        double scale = 1 / (size_of(second) + size_of(h(low + 1, low)));
        T beneath = h(low + 1, low) * scale;
        T x = convert<T>(first * (second * scale)) + beneath * h(low, low + 1);
        T y = beneath * convert<T>(first + (convert<complex128>(h(low + 1, low + 1)) - pair.second));
        T z = beneath * h(low + 2, low + 1);
        bool is_whole = basis.first != nullptr;
        for (int k = low; k < high; k++) {
            bool has_three = k + 2 <= high;
            if (k > low) {
                x = h(k, k - 1), y = h(k + 1, k - 1), z = has_three ? h(k + 2, k - 1) : T{};
            }
            Reflector<T> reflector(x, squared_magnitude(y) + squared_magnitude(z));
            T v1 = y * reflector.factor, v2 = z * reflector.factor;
            auto reflect = [&](T* line, int stride, T tau, T u1, T u2) {
                T a = line[0], b = line[stride], c = has_three ? line[2 * stride] : T{};
                T sum = tau * plus_product(plus_product(a, conjugate(u1), b), conjugate(u2), c);
                line[0] = a - sum;
                line[stride] = minus_product(b, sum, u1);
                if (has_three) {
                    line[2 * stride] = minus_product(c, sum, u2);
                }
            };
            share(max(k - 1, low), is_whole ? n : high + 1, [&](int j) {
                if (j < k) {
                    h(k, j) = convert<T>(reflector.beta);
                    h(k + 1, j) = h(has_three ? k + 2 : k + 1, j) = T{};
                } else {
                    reflect(&h(k, j), 1, conjugate(reflector.tau), v1, v2);
                }
            });
            share(is_whole ? 0 : low, min(k + 3, high) + 1,
                  [&](int i) { reflect(&h(i, k), h.stride, reflector.tau, conjugate(v1), conjugate(v2)); });
            share(0, is_whole ? n : 0,
                  [&](int i) { reflect(&basis(i, k), basis.stride, reflector.tau, conjugate(v1), conjugate(v2)); });
        }
    }

    // Returns whether it converged.
    __device__ bool triangulate() {
        for (int high = n - 1, sweeps = 0; high > 0;) {
            int low = last_where(1, high + 1, [&](int i) { return splits_above(i); });
            share(0, low > 0, [&](int) { h(low, low - 1) = T{}; });
            if (high - low < 2) {
                high = low - 1;
                sweeps = 0;
            } else if (++sweeps > SWEEPS_PER_ROW * max(n, 10)) {
                return false;
            } else {
                sweep(low, high, shifts_for(low, high, sweeps));
            }
        }
        return true;
    }

    // The first row of the block that has this one.
    __device__ int block_of(int i) const { return i > 0 && !(h(i, i - 1) == T{}) ? i - 1 : i; }

    __device__ bool is_paired(int i) const { return block_of(i) < i || (i + 1 < n && block_of(i + 1) == i); }

    __device__ TwoByTwo<T> pair_at(int top) const {
        return {h(top, top), h(top, top + 1), h(top + 1, top), h(top + 1, top + 1)};
    }

    __device__ complex128 eigenvalue(int i) const {
        if (!is_paired(i)) {
            return convert<complex128>(h(i, i));
        }
        return block_of(i) == i ? pair_at(i).first : pair_at(i - 1).second;
    }
};
