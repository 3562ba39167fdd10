// LU with partial pivoting of a matrix of order N <= 64 in registers, and the solutions and determinants that it gives.
//
// GROUP adjacent threads share the matrix, each with a few whole rows. No row changes its place: a mask says which have
// not been pivots yet. The whole warp must make each call.
//
// Each step finishes the first column, and moves the others one place to the left. A small matrix's steps are written
// out, and all of it stays in registers. A larger one's would overflow the cache of instructions, so they are loops,
// each over a few steps of one width. Its finished columns and its pivots' rows then go through shared memory. Both
// ways round alike.
//
// A warp that finds anything but ordinary numbers equilibrates its matrices first; see equilibration.cuh.
#pragma once

#include "common/packs.cuh"
#include "linalg/equilibration.cuh"
#include "linalg/pivots.cuh"
#include "registers/rows.cuh"

// It is a function of its own, since it is long and rarely needed.
template <int GROUP, class T>
__device__ __noinline__ void choose_shifts(Shifts<GROUP> shifts, const T* a, int order, bool needed) {
    shifts.choose(a, order, needed);
}

template <class T, int N, int GROUP>
struct Lu {
    using Group = Lanes<GROUP>;
    using Matrix = Rows<T, N, N, GROUP>;
    using Bits = RowBits<N>;
    using RowBid = Bid<(N > 32 ? 6 : 5)>;
    static constexpr int SLOTS = Matrix::SLOTS, PIECE = 16 / sizeof(T);
    static constexpr Bits ALL_ROWS = ~Bits{} >> (8 * sizeof(Bits) - N);
    static constexpr bool IS_LOOPED = N > LU_MAX_UNROLLED_ORDER;
    static constexpr int STEPS_PER_LOOP = IS_LOOPED ? LU_STEPS_PER_LOOP : 1, UNROLLED = IS_LOOPED ? 2 : N;

    // The finished columns. U's rows lie wherever their pivots were, behind their multipliers.
    Matrix factors;
    // The row that was each step's pivot, spread over the group as rows are.
    int pivot_rows[SLOTS] = {};
    T pivots[SLOTS] = {};
    int swaps = 0;
    bool finite, singular = false;
    // The same for the whole warp.
    bool is_rescaled;
    Shifts<GROUP> shifts;
    T* spare;

    // In shared memory, `lines` has room for 2 N numbers, and `room` for N columns and then a row of whole packs. A
    // small matrix needs the latter only meanwhile.
    __device__ Lu(Matrix a, float* lines, T* room) : shifts{lines, lines + N}, spare(room) {
        bool unusual = !survey(a) && finite;
        is_rescaled = __any_sync(WHOLE_WARP, unusual);
        if (is_rescaled) {
            rescale(a, Group::any(unusual));
        }
        eliminate<0>(a, ALL_ROWS);
    }

    // What the thread that has a row finds in its slot.
    template <class Value, class At>
    static __device__ Value of_row(int row, At at) {
        Value value = at(0);
#pragma unroll
        for (int slot = 1; slot < SLOTS; slot++) {
            Value other = at(slot);
            value = row >= slot * GROUP ? other : value;
        }
        return Group::from(row, value);
    }

    template <int COLUMNS>
    static __device__ T entry_of(const Rows<T, N, COLUMNS, GROUP>& matrix, int row, int j) {
        return of_row<T>(row, [&](int slot) { return matrix.at[slot][j]; });
    }

    static __device__ bool has(Bits rows, int slot) { return rows >> Group::member() & Bits{1} << slot * GROUP; }

    __device__ int pivot_row(int k) const {
        return of_row<int>(k, [&](int slot) { return pivot_rows[slot]; });
    }

    __device__ T factor(int slot, int k) const {
        if constexpr (IS_LOOPED) {
            return Matrix::row_in(slot) < N ? spare[k * N + Matrix::row_in(slot)] : T{};
        } else {
            return factors.at[slot][k];
        }
    }

    __device__ void set_factor(int slot, int k, T entry) {
        if constexpr (!IS_LOOPED) {
            factors.at[slot][k] = entry;
        } else if (Matrix::row_in(slot) < N) {
            spare[k * N + Matrix::row_in(slot)] = entry;
        }
    }

    // Sets `finite`, and returns whether this thread has found A ordinary.
    __device__ bool survey(const Matrix& a) {
        unsigned of_rows[SLOTS] = {};
        Bits fair_columns = 0;
#pragma unroll
        for (int j = 0; j < N; j++) {
            unsigned of_column = 0;
#pragma unroll
            for (int slot = 0; slot < SLOTS; slot++) {
                of_column = max(of_column, magnitude(a.at[slot][j]));
                of_rows[slot] = max(of_rows[slot], magnitude(a.at[slot][j]));
            }
            fair_columns |= Ordinary<T>::column(of_column) ? Bits{1} << j : 0;
        }
        unsigned top = 0, least = ~0u;
#pragma unroll
        for (int slot = 0; slot < SLOTS; slot++) {
            top = max(top, of_rows[slot]);
            least = Matrix::row_in(slot) < N ? min(least, of_rows[slot]) : least;
        }
        top = Group::largest(top);
        fair_columns = Group::united(fair_columns);
        finite = top < NON_FINITE_MAGNITUDE<T>;
        return Ordinary<T>::matrix(top) && least >= Ordinary<T>::least_row(top) && fair_columns == ALL_ROWS;
    }

    // A waits in memory, which frees its registers while the shifts are chosen.
    __device__ void rescale(Matrix& a, bool needed) {
        a.each([&](int i, int j, T entry) {
            if (i < N) {
                spare[i * N + j] = entry;
            }
        });
        __syncwarp();
        choose_shifts(shifts, spare, N, needed);
#pragma unroll 1
        for (int index = Group::member(); index < N * N; index += GROUP) {
            spare[index] = shifted(spare[index], -shifts.at(index / N, index % N));
        }
        __syncwarp();
        a.each([&](int i, int j, T& entry) { entry = i < N ? spare[i * N + j] : T{}; });
        __syncwarp();
    }

    // Gives everyone the first WIDTH entries of a row.
    template <int WIDTH>
    __device__ void share(const Matrix& a, int row, T (&entries)[WIDTH]) const {
        if constexpr (IS_LOOPED) {
            T* packs = spare + (N * N + PIECE - 1) / PIECE * PIECE;
            __syncwarp();
#pragma unroll
            for (int slot = 0; slot < SLOTS; slot++) {
#pragma unroll
                for (int first = 0; first < WIDTH; first += PIECE) {
                    Pack<T, PIECE> pack;
#pragma unroll
                    for (int j = 0; j < PIECE; j++) {
                        pack.of[j] = a.at[slot][min(first + j, N - 1)];
                    }
                    if (Matrix::row_in(slot) == row) {
                        store_pack(packs + first, pack);
                    }
                }
            }
            __syncwarp();
#pragma unroll
            for (int j = 0; j < WIDTH; j++) {
                entries[j] = load_pack<PIECE>(packs + j / PIECE * PIECE).of[j % PIECE];
            }
        } else {
#pragma unroll
            for (int j = 0; j < WIDTH; j++) {
                entries[j] = entry_of(a, row, j);
            }
        }
    }

    // The steps from FIRST on.
    template <int FIRST>
    __device__ __forceinline__ void eliminate(Matrix& a, Bits remaining) {
        constexpr int WIDTH = N - FIRST, END = FIRST + (STEPS_PER_LOOP < WIDTH ? STEPS_PER_LOOP : WIDTH);
#pragma unroll 1
        for (int k = FIRST; k < END; k++) {
            unsigned best = 0;
#pragma unroll
            for (int slot = 0; slot < SLOTS; slot++) {
                best = max(best, has(remaining, slot) ? RowBid::of(a.at[slot][0], Matrix::row_in(slot)) : 0);
            }
            best = Group::largest(best);
            int row = RowBid::row_of(best), step = IS_LOOPED ? k : FIRST;
            T above[WIDTH];
            share(a, row, above);
            singular |= RowBid::is_zero(best);
            swaps += __popcll(remaining & ((Bits{1} << row) - 1));
            remaining &= ~(Bits{1} << row);
            Divisor<T> divisor(above[0]);
#pragma unroll
            for (int slot = 0; slot < SLOTS; slot++) {
                bool is_own = Matrix::row_in(slot) == step, is_below = WIDTH > 1 && has(remaining, slot);
                pivot_rows[slot] = is_own ? row : pivot_rows[slot];
                pivots[slot] = is_own ? above[0] : pivots[slot];
                T multiplier = divisor.into_smaller(is_below ? a.at[slot][0] : T{});
                set_factor(slot, step, is_below ? multiplier : a.at[slot][0]);
#pragma unroll
                for (int j = 1; j < WIDTH; j++) {
                    a.at[slot][j - 1] = minus_product(a.at[slot][j], multiplier, above[j]);
                }
            }
        }
        if constexpr (END < N) {
            eliminate<END>(a, remaining);
        }
    }

    template <int SIDES>
    __device__ Rows<T, N, SIDES, GROUP> substitute(Rows<T, N, SIDES, GROUP>& b) const {
        // Takes multiples of one entry from a column of B.
        auto subtract = [&](int j, const T(&multipliers)[SLOTS], T entry) {
#pragma unroll
            for (int slot = 0; slot < SLOTS; slot++) {
                b.at[slot][j] = minus_product(b.at[slot][j], multipliers[slot], entry);
            }
        };
        T multipliers[SLOTS];
        Bits remaining = ALL_ROWS;
#pragma unroll UNROLLED
        for (int k = 0; k + 1 < N; k++) {
            int row = pivot_row(k);
            remaining &= ~(Bits{1} << row);
#pragma unroll
            for (int slot = 0; slot < SLOTS; slot++) {
                multipliers[slot] = has(remaining, slot) ? factor(slot, k) : T{};
            }
#pragma unroll
            for (int j = 0; j < SIDES; j++) {
                subtract(j, multipliers, entry_of(b, row, j));
            }
        }
        Rows<T, N, SIDES, GROUP> x = {};
#pragma unroll UNROLLED
        for (int k = N - 1; k >= 0; k--) {
            int row = pivot_row(k);
            Divisor<T> divisor(of_row<T>(k, [&](int slot) { return pivots[slot]; }));
#pragma unroll
            for (int slot = 0; slot < SLOTS; slot++) {
                multipliers[slot] = factor(slot, k);
            }
#pragma unroll
            for (int j = 0; j < SIDES; j++) {
                T known = divisor.into(entry_of(b, row, j));
#pragma unroll
                for (int slot = 0; slot < SLOTS; slot++) {
                    x.at[slot][j] = Matrix::row_in(slot) == k ? known : x.at[slot][j];
                }
                // This spoils the rows of later steps, which have been read.
                subtract(j, multipliers, known);
            }
        }
        return x;
    }

    __device__ ItemStatus status() const { return status_of_lu(finite, singular); }

    template <int SIDES>
    __device__ Rows<T, N, SIDES, GROUP> solve(Rows<T, N, SIDES, GROUP> b) const {
        bool ordinary = true;
        b.each([&](int, int, T entry) { ordinary &= Ordinary<T>::side(entry); });
        bool rescales = __any_sync(WHOLE_WARP, is_rescaled || !ordinary);
        int of_sides[SIDES] = {};
        if (rescales) {
            auto shift_of_row = [&](int i) { return is_rescaled && i < N ? shifts.of_row(i) : 0; };
#pragma unroll
            for (int j = 0; j < SIDES; j++) {
                int largest = 2 * EXPONENT_OF_ZERO;
#pragma unroll
                for (int slot = 0; slot < SLOTS; slot++) {
                    int i = b.row_in(slot);
                    largest = i < N ? max(largest, exponent_of(b.at[slot][j]) - shift_of_row(i)) : largest;
                }
                of_sides[j] = shift_of_side<T>(Crew<GROUP>::largest(largest));
            }
            b.each([&](int i, int j, T& entry) { entry = shifted(entry, -shift_of_row(i) - of_sides[j]); });
        }
        auto x = substitute(b);
        if (rescales) {
            x.each([&](int i, int j, T& entry) {
                entry = shifted(entry, of_sides[j] - (is_rescaled && i < N ? shifts.of_column(i) : 0));
            });
        }
        x.blank_if(!finite || singular);
        return x;
    }

    __device__ Determinant<T> determinant() const {
        using Product = PivotProduct<T>;
        auto product = Product::identity();
#pragma unroll
        for (int slot = 0; slot < SLOTS; slot++) {
            if (Matrix::row_in(slot) < N) {
                product = Product::join(product, Product::lift(widen(pivots[slot]), 0));
            }
        }
        product = Group::fold(product, [](auto x, auto y) { return Product::join(x, y); });
        product.mantissa = swaps % 2 == 0 ? product.mantissa : -product.mantissa;
        product.exponent += is_rescaled ? shifts.total(N) : 0;
        return {product, status()};
    }
};
