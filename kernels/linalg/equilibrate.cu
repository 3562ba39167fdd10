// Primitive.Equilibrate, for a batch of column-major matrices; see equilibration.cuh.
//
// `survey` reads them once, with a thread for each row of a tile, so that one large matrix fills the
// card too. `choose` gives each a crew of SIZE threads, which reads it again only if it is not ordinary. `rescale` then
// changes those that must change, by tiles again. For small matrices, `equilibrate` does all that in one kernel.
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
    __device__ bool substitutes() const {
        return purpose == PURPOSE_PACKED_SUBSTITUTION || purpose == PURPOSE_SUBSTITUTION;
    }
    __device__ bool is_of_l(int64 i, int64 j) const { return purpose == PURPOSE_PACKED_SUBSTITUTION && i > j; }

    // A finite entry of L counts as zero.
    __device__ int exponent_at(int64 item, int64 i, int64 j) const {
        int exponent = exponent_of(at(item, i, j));
        return is_of_l(i, j) && exponent != EXPONENT_OF_NON_FINITE ? EXPONENT_OF_ZERO : exponent;
    }
};

// This thread's row of its tile: `width` entries from column `first` on.
struct Strip {
    int64 item, i, first;
    int width;

    __device__ Strip(int64 m, int64 n) {
        // A matrix has fewer than 2^31 entries.
        unsigned down = (m + WARP - 1) / WARP,
                 tiles = down * ((n + EQUILIBRATE_TILE_COLUMNS - 1) / EQUILIBRATE_TILE_COLUMNS);
        int64 number = global_thread() / WARP;
        item = tiles == 1 ? number : number / tiles;
        unsigned tile = number - item * tiles;
        i = tile % down * WARP + Lanes<WARP>::member();
        first = tile / down * EQUILIBRATE_TILE_COLUMNS;
        width = static_cast<int>(min(n - first, static_cast<int64>(EQUILIBRATE_TILE_COLUMNS)));
    }
};

template <class T>
__global__ void survey(const Batch<T> a) {
    auto [item, i, first, width] = Strip(a.m, a.n);
    // The whole warp must shuffle, so the tiles past the end survey the last matrix again.
    item = min(item, a.count - 1);
    bool leads = Lanes<WARP>::member() == 0;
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
            int of_column = Lanes<WARP>::largest(exponents[k] - EXPONENT_OF_ZERO);
            if (leads && start + k < width) {
                atomicMax(findings + a.m + first + start + k, of_column);
            }
        }
    }
    if (i < a.m) {
        atomicMax(findings + i, of_row - EXPONENT_OF_ZERO);
    }
    int depth = Lanes<WARP>::largest(-least);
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
__device__ void choose_shifts(int16* all_rows, int16* all_columns, const Batch<T>& a) {
    using Threads = Crew<SIZE>;
    constexpr int ORDINARY = Bounds<T>::ORDINARY;
    int64 item = global_thread() / SIZE;
    bool present = item < a.count;
    bool eliminates = a.purpose == PURPOSE_ELIMINATION;
    bool substitutes = a.substitutes();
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

template <class T, int SIZE>
__global__ void __launch_bounds__(SIZE) choose(int16* all_rows, int16* all_columns, const Batch<T> a) {
    choose_shifts<T, SIZE>(all_rows, all_columns, a);
}

// The entries of row i from column `first` up to `end`, if the matrix must change.
template <class T>
__device__ void rescale_row(const Batch<T>& a, int64 item, int64 i, int64 first, int64 end) {
    if (!a.findings_of(item)[a.m + a.n]) {
        return;
    }
    bool failed = a.statuses[item] != STATUS_OK;
    auto shifts = a.template shifts_of<WARP>(item);
    for (int64 j = first; j < end; j++) {
        T& entry = a.at(item, i, j);
        entry = failed ? convert<T>(i == j ? 1 : 0) : a.is_of_l(i, j) ? entry : shifted(entry, -shifts.at(i, j));
    }
}

template <class T>
__global__ void rescale(const Batch<T> a) {
    auto [item, i, first, width] = Strip(a.m, a.n);
    if (item < a.count && i < a.m) {
        rescale_row(a, item, i, first, first + width);
    }
}

// Whether a look at all the entries together shows that the matrix stays as it is. No line is smaller than the least
// entry, nor in a square than the least on the diagonal.
template <class T, int SIZE>
__device__ bool is_plainly_ordinary(const Batch<T>& a, int64 item) {
    using Threads = Lanes<SIZE>;
    int size = static_cast<int>(a.m * a.n), step = a.m == a.n ? static_cast<int>(a.m) + 1 : 1;
    const T* entries = &a.at(item, 0, 0);
    unsigned top = 0, least_but_zeros = ~0u, weakest = ~0u;
#pragma unroll 8
    for (int index = Threads::member(); index < size; index += SIZE) {
        top = max(top, magnitude(entries[index]));
        least_but_zeros = min(least_but_zeros, magnitude(entries[index]) - 1);
    }
    for (int index = Threads::member() * step; index < size; index += SIZE * step) {
        weakest = min(weakest, magnitude(entries[index]));
    }
    top = Threads::largest(top);
    return Ordinary<T>::matrix(top) &&
           weakest >= (a.purpose == PURPOSE_ELIMINATION ? Ordinary<T>::least_row(top) : Ordinary<T>::LOW) &&
           (a.substitutes() || least_but_zeros >= MAGNITUDE_AT<T, Bounds<T>::TINY>);
}

// What `survey` finds, by one crew.
template <class T, int SIZE>
__device__ void survey_alone(const Batch<T>& a, int64 item) {
    int m = item < a.count ? static_cast<int>(a.m) : 0, n = item < a.count ? static_cast<int>(a.n) : 0, least = 0;
    int* findings = a.findings_of(item);
    for (int line = Lanes<SIZE>::member(); line < m + n; line += SIZE) {
        int largest = EXPONENT_OF_ZERO;
        for (int k = 0; k < (line < m ? n : m); k++) {
            int exponent = line < m ? a.exponent_at(item, line, k) : a.exponent_at(item, k, line - m);
            largest = max(largest, exponent);
            least = exponent != EXPONENT_OF_ZERO ? min(least, exponent) : least;
        }
        findings[line] = largest - EXPONENT_OF_ZERO;
    }
    int depth = Lanes<SIZE>::largest(-least);
    if (item < a.count && Lanes<SIZE>::member() == 0) {
        findings[m + n] = depth;
    }
}

template <class T, int SIZE>
__global__ void __launch_bounds__(EQUILIBRATE_THREADS)
    equilibrate(int16* all_rows, int16* all_columns, const Batch<T> a) {
    int64 item = global_thread() / SIZE;
    int member = Lanes<SIZE>::member(), m = item < a.count ? static_cast<int>(a.m) : 0;
    if (__all_sync(WHOLE_WARP, is_plainly_ordinary<T, SIZE>(a, min(item, a.count - 1)))) {
        for (int line = member; m > 0 && line < m + a.n; line += SIZE) {
            (line < m ? all_rows[item * m + line] : all_columns[item * a.n + line - m]) = 0;
        }
        if (m > 0 && member == 0) {
            a.statuses[item] = STATUS_OK;
        }
        return;
    }
    survey_alone<T, SIZE>(a, item);
    __syncwarp();
    choose_shifts<T, SIZE>(all_rows, all_columns, a);
    __syncwarp();
    for (int i = member; i < m; i += SIZE) {
        rescale_row(a, item, i, 0, a.n);
    }
}
