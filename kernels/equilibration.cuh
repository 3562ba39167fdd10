// Chooses powers of two to divide the rows and columns of a matrix by, so that its elimination neither overflows nor
// underflows, and the units of a row do not choose the pivots. Primitive.Equilibrate states the rules.
//
// It is Sinkhorn's method on the entries' exponents: the rows are divided by their sums, then the columns by theirs,
// and so on in turn. Where that ends does not depend on the units. It gets there at once if only the rows differ in
// units and they go first, or likewise the columns, so both starts are tried.
#pragma once

#include "lanes.cuh"
#include "scaling.cuh"

// The numbers of Exponents.Bounds.
template <class T>
struct Bounds {
    static constexpr int ORDINARY = IS_SINGLE<T> ? 32 : 256;
    static constexpr int TINY = -2 * ORDINARY;
    static constexpr int ROW_SPREAD = 5;
    static constexpr int MAX_SWEEPS = 64;
    static constexpr int CEILING = IS_SINGLE<T> ? 56 : 480;
    static constexpr int HIGHEST = IS_SINGLE<T> ? 112 : 1000;
    static constexpr int DIGITS = IS_SINGLE<T> ? 24 : 53;
    static constexpr int LOWEST = -HIGHEST / 2;
};

// Whether a matrix can be left as it is, from magnitudes, which cost a kernel less than exponents.
template <class T>
struct Ordinary {
    static constexpr unsigned LOW = MAGNITUDE_AT<T, -Bounds<T>::ORDINARY>;

    // Of the largest entry of the whole matrix, and of one column.
    static __device__ bool matrix(unsigned top) { return top < MAGNITUDE_AT<T, Bounds<T>::ORDINARY + 1>; }
    static __device__ bool column(unsigned largest) { return largest >= LOW; }

    // The least that a row's largest entry may be.
    static __device__ unsigned least_row(unsigned top) {
        constexpr unsigned SPREAD = Bounds<T>::ROW_SPREAD << EXPONENT_SHIFT<T>;
        return max(top >> EXPONENT_SHIFT<T> << EXPONENT_SHIFT<T>, LOW + SPREAD) - SPREAD;
    }

    // A column of such right-hand sides needs no shift.
    static __device__ bool side(T entry) {
        constexpr unsigned FIRST = MAGNITUDE_AT<T, Bounds<T>::LOWEST>, END = MAGNITUDE_AT<T, Bounds<T>::HIGHEST>;
        return magnitude(entry) - FIRST < END - FIRST || magnitude(entry) == 0;
    }
};

// By how many powers of two to enlarge a matrix whose exponents lie between these, for the sake of its tiny entries.
template <class T>
__device__ int lift_for(int least, int top) {
    return max(0, min(Bounds<T>::TINY - least, Bounds<T>::CEILING - top));
}

// The entries of a row or a column, by their exponents: the least, the largest, and their sum in units of that.
struct Line {
    float least = EXPONENT_OF_NON_FINITE, largest = EXPONENT_OF_ZERO, sum = 0;

    __device__ Line operator+(Line other) const {
        float top = fmaxf(largest, other.largest);
        return {fminf(least, other.least), top, sum * exp2f(largest - top) + other.sum * exp2f(other.largest - top)};
    }

    __device__ float size() const { return sum > 0 ? largest + log2f(sum) : EXPONENT_OF_ZERO; }
};

// The shifts of a matrix that a crew of SIZE threads shares. The whole crew makes each call, and so do the other crews
// of its warp: one that has nothing to do passes lengths of 0.
template <int SIZE>
struct Shifts {
    using Threads = Crew<SIZE>;

    // They are whole numbers once `settle` has run.
    float *rows, *columns;

    __device__ int of_row(int i) const { return static_cast<int>(rows[i]); }
    __device__ int of_column(int j) const { return static_cast<int>(columns[j]); }
    __device__ int at(int i, int j) const { return of_row(i) + of_column(j); }

    // Calls `visit(shift, line)` for each row or each column. If `crossed`, the lines across have their shifts.
    template <class ExponentAt, class Visit>
    __device__ void sweep(int m, int n, bool of_rows, bool crossed, ExponentAt exponent_at, Visit visit) const {
        // The lines that a whole block takes are long enough to share, and to read ahead.
        constexpr int SHARERS = SIZE > WARP ? 8 : 1, AHEAD = SIZE > WARP ? 4 : 1;
        int count = of_rows ? m : n, length = of_rows ? n : m;
        const float* across = of_rows ? columns : rows;
#pragma unroll 1
        for (int64 first = 0; first < count; first += SIZE / SHARERS) {
            int64 place = first + Threads::member() / SHARERS;
            int own = static_cast<int>(min(place, count - 1LL));
            Line line;
#pragma unroll AHEAD
            for (unsigned k = Lanes<SHARERS>::member(); k < length; k += SHARERS) {
                int exponent = exponent_at(of_rows ? own : k, of_rows ? k : own);
                float left = exponent - (crossed ? across[k] : 0);
                line = line + (exponent != EXPONENT_OF_ZERO ? Line{left, left, 1} : Line{});
            }
            line = Lanes<SHARERS>::fold(line, [](Line a, Line b) { return a + b; });
            if (place < count && Lanes<SHARERS>::member() == 0) {
                visit((of_rows ? rows : columns)[own], line);
            }
        }
        Threads::sync();
    }

    // Finds the shifts of m rows and n columns, and returns the least exponent that they leave.
    template <class T, class ExponentAt>
    __device__ int balance(int m, int n, int most_sweeps, ExponentAt exponent_at) const {
        // How much larger the determinant is if the columns go first. Making entries tiny counts against a start.
        float gain = 0;
#pragma unroll 1
        for (int pass = 0; pass < 4; pass++) {
            bool of_rows = pass % 2 == 0, crossed = pass >= 2;
            sweep(m, n, of_rows, crossed, exponent_at, [&](float& shift, Line line) {
                if (crossed) {
                    float cost = line.size() + fmaxf(0, Bounds<T>::TINY - (line.least - line.size()));
                    gain += of_rows ? shift - cost : cost - shift;
                } else {
                    shift = line.size();
                }
            });
        }
        bool of_rows = Threads::sum(gain) > 0;
        float depth = 0;
#pragma unroll 1
        for (int sweeps = 0; sweeps < most_sweeps && __any_sync(WHOLE_WARP, m > 0); sweeps++, of_rows = !of_rows) {
            int moved = sweeps == 0;
            depth = m > 0 ? 0 : depth;
            sweep(m, n, of_rows, true, exponent_at, [&](float& shift, Line line) {
                moved |= fabsf(line.size() - shift) >= 1;
                shift = line.size();
                depth = fmaxf(depth, shift - line.least);
            });
            if (!Threads::largest(moved)) {
                m = n = 0;
            }
        }
        return -Threads::largest(static_cast<int>(depth));
    }

    // Rounds them and lifts the rows or, unless they were `needed`, starts from 0.
    __device__ void settle(int m, int n, bool needed, int lift) const {
#pragma unroll 1
        for (int64 line = Threads::member(); line < static_cast<int64>(m) + n; line += SIZE) {
            float& shift = line < m ? rows[line] : columns[line - m];
            shift = (needed ? rintf(shift) : 0) - (line < m ? lift : 0);
        }
        Threads::sync();
    }

    // All of that for a square, row-major matrix. The shifts are 0 unless `needed`, and then `a` is not read.
    template <class T>
    __device__ void choose(const T* a, int n, bool needed) const {
        int length = needed ? n : 0;
        auto exponent_at = [&](int i, int j) { return exponent_of(a[i * n + j]); };
        int least = balance<T>(length, length, Bounds<T>::MAX_SWEEPS, exponent_at);
        settle(n, n, needed, lift_for<T>(least, 0));
    }

    // The exponent that a determinant has lost by them.
    __device__ int total(int n) const {
        int sum = 0;
#pragma unroll 1
        for (int k = 0; k < n; k++) {
            sum += at(k, k);
        }
        return sum;
    }

    // What a column of right-hand sides is divided by, beside the rows' shifts. One thread calls.
    template <class T>
    __device__ int of_side(const T* side, int64 stride, int n) const {
        int largest = 2 * EXPONENT_OF_ZERO;
#pragma unroll 1
        for (int i = 0; i < n; i++) {
            largest = max(largest, exponent_of(side[i * stride]) - of_row(i));
        }
        bool finite = largest < EXPONENT_OF_NON_FINITE / 2;
        return finite ? largest - max(Bounds<T>::LOWEST, min(largest, Bounds<T>::HIGHEST)) : 0;
    }
};
