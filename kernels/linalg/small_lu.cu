// Solves A X = B, or finds determinants, for a batch of order N <= 32, by LU with partial pivoting in registers.
//
// GROUP adjacent threads share a system, each with a few whole rows. A pivot's row travels by shuffle, and no row
// changes its place: a mask says which have not been pivots yet. The smaller the group, the more systems each shuffle
// serves, so the host picks the smallest whose rows fit the registers.
//
// SIDES columns of B are eliminated along with A. A system with more is cut into slices, each with a warp that
// factorises A for itself.
//
// A warp that finds anything but ordinary numbers reads its systems again, equilibrated; see equilibration.cuh.
//
// The kernels have no launch bounds, with which the compiler would spill registers for the sake of occupancy.
#include "linalg/equilibration.cuh"
#include "linalg/pivots.cuh"
#include "linalg/runs.cuh"

template <class T, int N, int GROUP>
struct Elimination {
    using Group = Lanes<GROUP>;
    using Matrix = Rows<T, N, N, GROUP>;
    using RowBid = Bid<5>;
    static constexpr int SLOTS = Matrix::SLOTS;

    Matrix a;
    // The row that was each step's pivot, spread over the group as rows are.
    int pivot_rows[SLOTS] = {};
    T pivots[SLOTS] = {};
    unsigned remaining = WHOLE_WARP >> (WARP - N);
    int swaps = 0;
    bool singular = false;

    template <int COLUMNS>
    static __device__ T entry_of(const T (&at)[SLOTS][COLUMNS], int row, int j) {
        T entry = at[0][j];
#pragma unroll
        for (int slot = 1; slot < SLOTS; slot++) {
            T other = at[slot][j];
            entry = row >= slot * GROUP ? other : entry;
        }
        return Group::from(row, entry);
    }

    // Takes multiples of one row from all the rows, from column `first` on.
    template <int COLUMNS>
    static __device__ void subtract(T (&at)[SLOTS][COLUMNS], int row, int first, const T (&multipliers)[SLOTS]) {
#pragma unroll
        for (int j = 0; j < COLUMNS; j++) {
            if (j >= first) {
                T above = entry_of(at, row, j);
#pragma unroll
                for (int slot = 0; slot < SLOTS; slot++) {
                    at[slot][j] = minus_product(at[slot][j], multipliers[slot], above);
                }
            }
        }
    }

    __device__ bool remains(int slot) const { return remaining >> Group::member() & 1u << slot * GROUP; }

    // Whether A is finite, and whether this thread has found it ordinary.
    __device__ void survey(bool& finite, bool& ordinary) const {
        unsigned of_rows[SLOTS] = {}, fair_columns = 0;
#pragma unroll
        for (int j = 0; j < N; j++) {
            unsigned of_column = 0;
#pragma unroll
            for (int slot = 0; slot < SLOTS; slot++) {
                of_column = max(of_column, magnitude(a.at[slot][j]));
                of_rows[slot] = max(of_rows[slot], magnitude(a.at[slot][j]));
            }
            fair_columns |= Ordinary<T>::column(of_column) ? 1u << j : 0;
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
        ordinary = Ordinary<T>::matrix(top) && least >= Ordinary<T>::least_row(top) &&
                   fair_columns == WHOLE_WARP >> (WARP - N);
    }

    // They lie where the runs are staged, which is idle between loads and stores. SIDES sides follow the columns.
    template <int SIDES>
    static __device__ Shifts<GROUP> shifts() {
        float* own = static_cast<float*>(staging_of_warp()) + threadIdx.x % WARP / GROUP * (2 * N + SIDES);
        return {own, own + N};
    }

    // Reading A again frees its registers while the shifts are chosen.
    __device__ void reload(const T* given, Shifts<GROUP> shifts) {
        a.each([&](int i, int j, T& entry) {
            entry = given != nullptr && i < N ? shifted(given[i * N + j], -shifts.at(i, j)) : T{};
        });
    }

    // Leaves U's rows wherever their pivots were. `also(row, multipliers)` does each step to other columns.
    template <class Also>
    __device__ void eliminate(Also also) {
#pragma unroll
        for (int k = 0; k < N; k++) {
            unsigned best = 0;
#pragma unroll
            for (int slot = 0; slot < SLOTS; slot++) {
                best = max(best, remains(slot) ? RowBid::of(a.at[slot][k], Matrix::row_in(slot)) : 0);
            }
            best = Group::largest(best);
            int row = RowBid::row_of(best);
            T pivot = entry_of(a.at, row, k);
            singular |= RowBid::is_zero(best);
            swaps += __popc(remaining & ((1u << row) - 1));
            remaining &= ~(1u << row);
            if (Group::member() == k % GROUP) {
                pivot_rows[k / GROUP] = row;
                pivots[k / GROUP] = pivot;
            }
            if (k + 1 < N) {
                Divisor<T> divisor(pivot);
                T multipliers[SLOTS];
#pragma unroll
                for (int slot = 0; slot < SLOTS; slot++) {
                    multipliers[slot] = divisor.into_smaller(remains(slot) ? a.at[slot][k] : T{});
                }
                subtract(a.at, row, k + 1, multipliers);
                also(row, multipliers);
            }
        }
    }

    template <int SIDES>
    __device__ Rows<T, N, SIDES, GROUP> substitute(Rows<T, N, SIDES, GROUP>& b) const {
        Rows<T, N, SIDES, GROUP> x = {};
#pragma unroll
        for (int k = N - 1; k >= 0; k--) {
            int row = Group::from(k, pivot_rows[k / GROUP]);
            Divisor<T> divisor(Group::from(k, pivots[k / GROUP]));
#pragma unroll
            for (int j = 0; j < SIDES; j++) {
                T known = divisor.into(entry_of(b.at, row, j));
                x.at[k / GROUP][j] = Group::member() == k % GROUP ? known : x.at[k / GROUP][j];
                // This spoils the rows of later steps, which have been read.
#pragma unroll
                for (int slot = 0; slot < SLOTS; slot++) {
                    b.at[slot][j] = minus_product(b.at[slot][j], a.at[slot][k], known);
                }
            }
        }
        return x;
    }
};

// Unless RAGGED, B has exactly SIDES columns. The loop nest finds A and B, which may repeat, after `skipped`
// systems that another call solves.
template <class T, int N, int GROUP, int SIDES, bool RAGGED>
__global__ void small_solve(const T* __restrict__ all_a, const T* __restrict__ all_b, T* __restrict__ all_x,
                            ItemStatus* __restrict__ statuses, int64 skipped, int64 systems, int64 columns,
                            const __grid_constant__ LoopNest<2> batch) {
    int64 slices = RAGGED ? max((columns + SIDES - 1) / SIDES, 1LL) : 1;
    int64 warp = global_thread() / WARP;
    int64 system = warp / slices * (WARP / GROUP) + threadIdx.x % WARP / GROUP;
    int64 first = warp % slices * SIDES;
    int width = static_cast<int>(min(columns - first, static_cast<int64>(SIDES)));
    bool active = system < systems;
    auto offsets = batch.locate(skipped + system);
    const T* given = active ? all_a + offsets.of[0] : nullptr;
    const T* sides = active ? all_b + offsets.of[1] + first : nullptr;
    T* solution = active ? all_x + system * N * columns + first : nullptr;

    Elimination<T, N, GROUP> lu;
    Rows<T, N, SIDES, GROUP> b;
    lu.a.load(given);
    if constexpr (RAGGED) {
        b.load(sides, columns, width);
    } else {
        b.load(sides);
    }
    bool finite, ordinary, ordinary_sides = true;
    lu.survey(finite, ordinary);
    b.each([&](int, int, T entry) { ordinary_sides &= Ordinary<T>::side(entry); });
    bool rescales = __any_sync(WHOLE_WARP, active && finite && !(ordinary && ordinary_sides));
    if (rescales) {
        Shifts<GROUP> shifts = lu.template shifts<SIDES>();
        shifts.choose(given, N, Lanes<GROUP>::any(active && finite && !ordinary));
#pragma unroll 1
        for (int j = Lanes<GROUP>::member(); j < SIDES; j += GROUP) {
            shifts.columns[N + j] = active && j < width ? shifts.of_side(sides + j, columns, N) : 0;
        }
        __syncwarp();
        lu.reload(given, shifts);
        b.each([&](int i, int j, T& entry) {
            bool present = active && i < N && j < width;
            entry = present ? shifted(sides[i * columns + j], -shifts.of_row(i) - shifts.of_column(N + j)) : T{};
        });
    }
    lu.eliminate([&](int row, const auto& multipliers) { lu.subtract(b.at, row, 0, multipliers); });
    auto x = lu.substitute(b);
    if (rescales) {
        Shifts<GROUP> shifts = lu.template shifts<SIDES>();
        x.each([&](int i, int j, T& entry) {
            entry = shifted(entry, shifts.of_column(N + j) - shifts.of_column(min(i, N - 1)));
        });
        __syncwarp();
    }

    x.blank_if(!finite || lu.singular);
    if constexpr (RAGGED) {
        x.store(solution, columns, width);
    } else {
        x.store(solution);
    }
    if (active && first == 0 && Lanes<GROUP>::member() == 0) {
        statuses[system] = status_of_lu(finite, lu.singular);
    }
}

template <class T, int N, int GROUP>
__global__ void small_determinant(const T* __restrict__ all_a, Determinants<T> determinants, int64 count) {
    using Product = PivotProduct<T>;
    int64 item = global_thread() / GROUP;
    Elimination<T, N, GROUP> lu;
    const T* given = item_of(all_a, item, count, N * N);
    lu.a.load(given);
    bool finite, ordinary;
    lu.survey(finite, ordinary);
    bool unusual = item < count && finite && !ordinary;
    int shift = 0;
    if (__any_sync(WHOLE_WARP, unusual)) {
        Shifts<GROUP> shifts = lu.template shifts<0>();
        shifts.choose(given, N, Lanes<GROUP>::any(unusual));
        shift = shifts.total(N);
        lu.reload(given, shifts);
    }
    lu.eliminate([](int, const auto&) {});

    auto product = Product::identity();
#pragma unroll
    for (int slot = 0; slot < lu.SLOTS; slot++) {
        if (lu.a.row_in(slot) < N) {
            product = Product::join(product, Product::lift(widen(lu.pivots[slot]), 0));
        }
    }
    product = Lanes<GROUP>::fold(product, [](auto x, auto y) { return Product::join(x, y); });
    product.mantissa = lu.swaps % 2 == 0 ? product.mantissa : -product.mantissa;
    product.exponent += shift;
    if (item < count && Lanes<GROUP>::member() == 0) {
        determinants.write(item, product, status_of_lu(finite, lu.singular));
    }
}
