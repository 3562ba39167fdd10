// Chooses powers of two to divide the rows and columns of a matrix by, so that its elimination neither overflows nor
// underflows, and the units of a row do not choose the pivots. Primitive.Equilibrate states the rules.
//
// It is Sinkhorn's method on the entries' exponents: the rows are divided by their sums, then the columns by theirs,
// and so on in turn. Where that ends does not depend on the units, but a sparse matrix takes long to get there. It gets
// there at once if only the rows differ in units and they go first, or likewise the columns, or if each row has the
// units of its column and the diagonal gives them away. So the three starts are tried in turn. If they leave both
// the rows and the columns far apart, a fourth follows the entries from line to line, which no units can mislead.
#pragma once

#include "common/lanes.cuh"
#include "linalg/scaling.cuh"

// The numbers of Exponents.Bounds.
template <class T>
struct Bounds {
    static constexpr int ORDINARY = IS_SINGLE<T> ? FLOAT32_ORDINARY : FLOAT64_ORDINARY;
    static constexpr int TINY = -2 * ORDINARY;
    static constexpr int ROW_SPREAD = BALANCE_ROW_SPREAD;
    static constexpr int MAX_SWEEPS = BALANCE_MAX_SWEEPS;
    static constexpr float SETTLED = BALANCE_SETTLED;
    static constexpr int WIDE_SPREAD = BALANCE_WIDE_SPREAD;
    static constexpr int MAX_SPREAD_GROWTH = BALANCE_MAX_SPREAD_GROWTH;
    static constexpr int MAX_SPREAD = BALANCE_MAX_SPREAD;
    static constexpr int CEILING = IS_SINGLE<T> ? FLOAT32_CEILING : FLOAT64_CEILING;
    static constexpr int HIGHEST = IS_SINGLE<T> ? FLOAT32_HIGHEST : FLOAT64_HIGHEST;
    static constexpr int DIGITS = IS_SINGLE<T> ? FLOAT32_DIGITS : FLOAT64_DIGITS;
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

// What a column of right-hand sides is divided by, given its largest exponent after the rows' shifts.
template <class T>
__device__ int shift_of_side(int largest) {
    bool finite = largest < EXPONENT_OF_NON_FINITE / 2;
    return finite ? largest - max(Bounds<T>::LOWEST, min(largest, Bounds<T>::HIGHEST)) : 0;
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

// What a sweep did to its lines: the sum of their shifts, the sum of how far their least entries now lie below tiny,
// how far the least of all lies below 1, and the largest change of a shift.
struct Sweep {
    float taken, tininess, depth, change;

    __device__ Sweep operator+(Sweep other) const {
        return {taken + other.taken, tininess + other.tininess, fmaxf(depth, other.depth), fmaxf(change, other.change)};
    }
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

    // Shifts each row or each column by its sum, given the shifts of the lines across.
    template <class T, class ExponentAt>
    __device__ Sweep sweep(int m, int n, bool of_rows, ExponentAt exponent_at) const {
        // The lines that a whole block takes are long enough to share, and to read ahead.
        constexpr int SHARERS = SIZE > WARP ? 8 : 1, AHEAD = SIZE > WARP ? 4 : 1;
        int count = of_rows ? m : n, length = of_rows ? n : m;
        const float* across = of_rows ? columns : rows;
        Sweep found = {};
#pragma unroll 1
        for (int64 first = 0; first < count; first += SIZE / SHARERS) {
            int64 place = first + Threads::member() / SHARERS;
            int own = static_cast<int>(min(place, count - 1LL));
            Line line;
#pragma unroll AHEAD
            for (unsigned k = Lanes<SHARERS>::member(); k < length; k += SHARERS) {
                int exponent = exponent_at(of_rows ? own : k, of_rows ? k : own);
                float left = exponent - across[k];
                line = line + (exponent != EXPONENT_OF_ZERO ? Line{left, left, 1} : Line{});
            }
            line = Lanes<SHARERS>::fold(line, [](Line a, Line b) { return a + b; });
            if (place < count && Lanes<SHARERS>::member() == 0) {
                float &shift = (of_rows ? rows : columns)[own], size = line.size(), depth = size - line.least;
                found = found + Sweep{size, fmaxf(0, Bounds<T>::TINY + depth), depth, fabsf(size - shift)};
                shift = size;
            }
        }
        Threads::sync();
        return Threads::sum(found);
    }

    // Gives each line the mean of what its entries have left by the lines that were set before it, breadth first.
    template <class ExponentAt>
    __device__ void follow_entries(int n, ExponentAt exponent_at) const {
        constexpr int SHARERS = SIZE > WARP ? WARP : 1;
        // They stand in for the shifts that are not set, and lie above any.
        constexpr float REACHED = 0x1p99f, UNSEEN = 0x1p100f;
#pragma unroll 1
        for (int k = Threads::member(); k < n; k += SIZE) {
            rows[k] = columns[k] = UNSEEN;
        }
        Threads::sync();
#pragma unroll 1
        for (bool of_rows = true; __any_sync(WHOLE_WARP, n > 0); of_rows = !of_rows) {
            // A row to begin again with, unless some line has been reached.
            int seed = -1;
#pragma unroll 1
            for (int k = Threads::member(); k < n; k += SIZE) {
                seed = max(seed, (of_rows ? rows : columns)[k] == REACHED ? n : rows[k] == UNSEEN ? k : -1);
            }
            seed = Threads::largest(seed);
            of_rows |= seed < n;
            n = seed < 0 ? 0 : n;
            float *own = of_rows ? rows : columns, *across = of_rows ? columns : rows;
#pragma unroll 1
            for (int line = Threads::member() / SHARERS; line < n; line += SIZE / SHARERS) {
                if (line != seed && own[line] != REACHED) {
                    continue;
                }
                float sum = 0, count = 0;
#pragma unroll 1
                for (int k = Lanes<SHARERS>::member(); k < n; k += SHARERS) {
                    int exponent = exponent_at(of_rows ? line : k, of_rows ? k : line);
                    if (exponent != EXPONENT_OF_ZERO) {
                        int* word = reinterpret_cast<int*>(across + k);
                        float shift = __int_as_float(atomicMin(word, __float_as_int(REACHED)));
                        sum += shift < REACHED ? exponent - shift : 0;
                        count += shift < REACHED;
                    }
                }
                auto add = [](float a, float b) { return a + b; };
                float mean = Lanes<SHARERS>::fold(sum, add) / fmaxf(1, Lanes<SHARERS>::fold(count, add));
                if (Lanes<SHARERS>::member() == 0) {
                    own[line] = mean;
                }
            }
            Threads::sync();
        }
    }

    static __device__ float spread_of(const float* shifts, int count) {
        float high = EXPONENT_OF_ZERO, low = EXPONENT_OF_NON_FINITE;
#pragma unroll 1
        for (int k = Threads::member(); k < count; k += SIZE) {
            high = fmaxf(high, shifts[k]);
            low = fminf(low, shifts[k]);
        }
        return Threads::largest(high) + Threads::largest(-low);
    }

    enum Start { FROM_ROWS, FROM_COLUMNS, FROM_DIAGONAL, FROM_ENTRIES };

    // Sets the shifts that the first sweep reads, and returns whether that is one of the rows.
    template <class ExponentAt>
    __device__ bool begin(int start, int m, int n, ExponentAt exponent_at) const {
        bool of_rows = start != FROM_COLUMNS;
#pragma unroll 1
        for (unsigned k = Threads::member(); k < (of_rows ? n : m); k += SIZE) {
            int exponent = start == FROM_DIAGONAL ? exponent_at(k, k) : 0;
            (of_rows ? columns : rows)[k] = exponent != EXPONENT_OF_ZERO ? 0.5f * exponent : 0;
        }
        Threads::sync();
        follow_entries(start == FROM_ENTRIES ? n : 0, exponent_at);
        return of_rows;
    }

    // Finds the shifts of m rows and n columns, and returns the least exponent that they leave. Unless they will choose
    // the pivots of a square matrix, they need only keep it in range, for which two sweeps are enough.
    template <class T, class ExponentAt>
    __device__ int balance(int m, int n, bool for_pivots, ExponentAt exponent_at) const {
        int starts = for_pivots ? FROM_ENTRIES + 1 : FROM_DIAGONAL, best = FROM_ROWS;
        float least_cost = 0, depth = 0, most_spread = 0;
        // After a trial of each start, the last round goes on from the best.
#pragma unroll 1
        for (int round = 0; round <= starts; round++) {
            // Other crews of the warp may try the last start, so one that does not repeats its best.
            bool is_trial = round < starts, is_new = is_trial && (round != FROM_ENTRIES || most_spread > 0);
            bool of_rows = begin(is_new ? round : best, m, n, exponent_at);
            int most_sweeps = for_pivots && !is_trial ? Bounds<T>::MAX_SWEEPS : 2;
            float cost = 0;
#pragma unroll 1
            for (int sweeps = 0; sweeps < most_sweeps && __any_sync(WHOLE_WARP, m > 0); sweeps++, of_rows = !of_rows) {
                Sweep last = sweep<T>(m, n, of_rows, exponent_at);
                cost += last.taken + (sweeps > 0 ? last.tininess : 0);
                depth = m > 0 ? last.depth : depth;
                bool may_end = !is_trial || (round != FROM_ENTRIES && last.tininess == 0);
                if (sweeps > 0 && last.change < Bounds<T>::SETTLED && may_end) {
                    m = n = 0;
                }
            }
            float of_all_rows = spread_of(rows, m), of_all_columns = spread_of(columns, n);
            float spread = of_all_rows + of_all_columns;
            if (is_new && (round == 0 || cost < least_cost) && (round != FROM_ENTRIES || spread <= most_spread)) {
                best = round;
                least_cost = cost;
                bool is_wide = fminf(of_all_rows, of_all_columns) > Bounds<T>::WIDE_SPREAD;
                most_spread = is_wide ? fminf(Bounds<T>::MAX_SPREAD_GROWTH * spread, Bounds<T>::MAX_SPREAD) : 0;
            }
        }
        return -static_cast<int>(depth);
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
        int least = balance<T>(length, length, true, exponent_at);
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
        return shift_of_side<T>(largest);
    }
};
