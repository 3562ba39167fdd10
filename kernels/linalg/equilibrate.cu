// Primitive.Equilibrate, for a batch of column-major matrices; see equilibration.cuh.
//
// `survey` reads them once, with a thread for each of the HEIGHT rows of a tile, so that one large matrix fills the
// card too. `choose` gives each a crew of SIZE threads, which reads it again only if it is not ordinary. `rescale` then
// changes those that must change, by tiles again.
#include "linalg/equilibration.cuh"

template <class T>
struct Batch {
    T* matrices;
    // For each matrix, a word for each row and each column, and one more. They start as 0. `survey` leaves the lines'
    // largest exponents, counted from EXPONENT_OF_ZERO, and the least of all, negated. `choose` leaves the lines'
    // shifts, and whether the matrix must change.
    int* findings;
    ItemStatus* statuses;
    int64 count, m, n;
    int64 purpose;

    __device__ int* findings_of(int64 item) const { return findings + item * (m + n + 1); }

    template <int SIZE>
    __device__ Shifts<SIZE> shifts_of(int64 item) const {
        auto* first = reinterpret_cast<float*>(findings_of(item));
        return {first, first + m};
    }

    __device__ T& at(int64 item, int64 i, int64 j) const { return matrices[(item * n + j) * m + i]; }
    __device__ bool is_of_l(int64 i, int64 j) const { return purpose == PURPOSE_PACKED_SUBSTITUTION && i > j; }

    // A finite entry of L counts as zero.
    __device__ int exponent_at(int64 item, int64 i, int64 j) const {
        int exponent = exponent_of(at(item, i, j));
        return is_of_l(i, j) && exponent != EXPONENT_OF_NON_FINITE ? EXPONENT_OF_ZERO : exponent;
    }
};

// This thread's row of its tile: `width` entries from column `first` on. Tiles that share a warp have one width.
template <int HEIGHT>
struct Strip {
    int64 item, i, first;
    int width;

    __device__ Strip(int64 m, int64 n) {
        // A matrix has fewer than 2^31 entries.
        unsigned down = (m + HEIGHT - 1) / HEIGHT,
                 tiles = down * ((n + EQUILIBRATE_TILE_COLUMNS - 1) / EQUILIBRATE_TILE_COLUMNS);
        int64 number = global_thread() / HEIGHT;
        item = tiles == 1 ? number : number / tiles;
        unsigned tile = number - item * tiles;
        i = tile % down * HEIGHT + Lanes<HEIGHT>::member();
        first = tile / down * EQUILIBRATE_TILE_COLUMNS;
        width = static_cast<int>(min(n - first, static_cast<int64>(EQUILIBRATE_TILE_COLUMNS)));
    }
};

template <class T, int HEIGHT>
__global__ void survey(const Batch<T> a) {
    auto [item, i, first, width] = Strip<HEIGHT>(a.m, a.n);
    // The whole warp must shuffle, so the tiles past the end survey the last matrix again.
    item = min(item, a.count - 1);
    bool leads = Lanes<HEIGHT>::member() == 0;
    int* findings = a.findings_of(item);
    constexpr int AHEAD = 4;
    int of_row = EXPONENT_OF_ZERO, least = 0;
    for (int start = 0; start < width; start += AHEAD) {
        int exponents[AHEAD];
#pragma unroll
        for (int k = 0; k < AHEAD; k++) {
            // Past the edges it reads the last entry again, which changes no finding.
            exponents[k] = a.exponent_at(item, min(i, a.m - 1), first + min(start + k, width - 1));
        }
#pragma unroll
        for (int k = 0; k < AHEAD; k++) {
            of_row = max(of_row, exponents[k]);
            least = exponents[k] != EXPONENT_OF_ZERO ? min(least, exponents[k]) : least;
            int of_column = Lanes<HEIGHT>::largest(exponents[k] - EXPONENT_OF_ZERO);
            if (leads && start + k < width) {
                atomicMax(findings + a.m + first + start + k, of_column);
            }
        }
    }
    if (i < a.m) {
        atomicMax(findings + i, of_row - EXPONENT_OF_ZERO);
    }
    int depth = Lanes<HEIGHT>::largest(-least);
    if (leads) {
        atomicMax(findings + a.m + a.n, depth);
    }
}

// Replaces the shifts of m balanced rows, for a purpose whose pivots are set.
template <class T, int SIZE>
__device__ void fit_rows_to_purpose(const Batch<T>& a, int64 item, int m, Shifts<SIZE> shifts) {
    using Threads = Crew<SIZE>;
    auto wanted = [&](int i) {
        return a.purpose == PURPOSE_FACTORS ? shifts.of_row(i) : a.exponent_at(item, i, i) - shifts.of_column(i);
    };
    int top = EXPONENT_OF_ZERO, high = EXPONENT_OF_ZERO, low = EXPONENT_OF_NON_FINITE;
    for (unsigned i = Threads::member(); i < m; i += SIZE) {
        if (shifts.of_row(i) != EXPONENT_OF_ZERO) {
            top = max(top, shifts.of_row(i));
            high = max(high, wanted(i));
            low = min(low, wanted(i));
        }
    }
    high = Threads::largest(high);
    int middle = (high - Threads::largest(-low)) >> 1, level = a.purpose == PURPOSE_FACTORS ? Bounds<T>::DIGITS : 0;
    int shared = max(middle - level, Threads::largest(top) - Bounds<T>::HIGHEST);
    for (unsigned i = Threads::member(); i < m; i += SIZE) {
        shifts.rows[i] =
            a.purpose == PURPOSE_SUBSTITUTION ? max(wanted(i), shifts.of_row(i) - Bounds<T>::HIGHEST) : shared;
    }
    Threads::sync();
}

template <class T, int SIZE>
__global__ void __launch_bounds__(SIZE < 128 ? 128 : SIZE)
    choose(int16* all_rows, int16* all_columns, const Batch<T> a) {
    using Threads = Crew<SIZE>;
    constexpr int ORDINARY = Bounds<T>::ORDINARY;
    int64 item = global_thread() / SIZE;
    bool present = item < a.count;
    bool eliminates = a.purpose == PURPOSE_ELIMINATION;
    bool substitutes = a.purpose == PURPOSE_PACKED_SUBSTITUTION || a.purpose == PURPOSE_SUBSTITUTION;
    int m = present ? static_cast<int>(a.m) : 0, n = present ? static_cast<int>(a.n) : 0;
    int64 lines = static_cast<int64>(m) + n;
    int* findings = a.findings_of(item);

    int top = EXPONENT_OF_ZERO, least_pivot = 0;
    for (unsigned i = Threads::member(); i < m; i += SIZE) {
        top = max(top, findings[i] + EXPONENT_OF_ZERO);
        least_pivot = min(least_pivot, substitutes ? a.exponent_at(item, i, i) : 0);
    }
    top = Threads::largest(top);
    least_pivot = -Threads::largest(-least_pivot);
    ItemStatus status = top == EXPONENT_OF_NON_FINITE     ? STATUS_NON_FINITE
                        : least_pivot == EXPONENT_OF_ZERO ? STATUS_SINGULAR
                                                          : STATUS_OK;
    int least_row = eliminates ? max(top - Bounds<T>::ROW_SPREAD, -ORDINARY) : -ORDINARY;
    int unusual = top > ORDINARY || least_pivot < -ORDINARY;
    for (int64 line = Threads::member(); line < lines; line += SIZE) {
        unusual |= findings[line] + EXPONENT_OF_ZERO < (line < m ? least_row : -ORDINARY);
    }
    bool needed = Threads::largest(unusual) && status == STATUS_OK;
    int lift = present && !needed && !substitutes ? lift_for<T>(-findings[lines], top) : 0;
    Threads::sync();

    auto shifts = a.template shifts_of<SIZE>(item);
    int least = shifts.template balance<T>(needed ? m : 0, needed ? n : 0, eliminates,
                                           [&](int i, int j) { return a.exponent_at(item, i, j); });
    shifts.settle(m, n, needed, needed && eliminates ? lift_for<T>(least, 0) : lift);
    if (!eliminates) {
        fit_rows_to_purpose(a, item, needed ? m : 0, shifts);
    }
    for (unsigned i = Threads::member(); i < m; i += SIZE) {
        all_rows[item * m + i] = static_cast<int16>(shifts.of_row(i));
    }
    for (unsigned j = Threads::member(); j < n; j += SIZE) {
        all_columns[item * n + j] = static_cast<int16>(shifts.of_column(j));
    }
    if (present && Threads::member() == 0) {
        a.statuses[item] = status;
        findings[lines] = needed || lift != 0 || status != STATUS_OK;
    }
}

template <class T, int HEIGHT>
__global__ void rescale(const Batch<T> a) {
    auto [item, i, first, width] = Strip<HEIGHT>(a.m, a.n);
    if (item >= a.count || i >= a.m || !a.findings_of(item)[a.m + a.n]) {
        return;
    }
    bool failed = a.statuses[item] != STATUS_OK;
    auto shifts = a.template shifts_of<WARP>(item);
    for (int64 j = first; j < first + width; j++) {
        T& entry = a.at(item, i, j);
        entry = failed ? convert<T>(i == j ? 1 : 0) : a.is_of_l(i, j) ? entry : shifted(entry, -shifts.at(i, j));
    }
}
