// A = U S V' for a batch of column-major matrices with rows >= columns, by the one-sided Jacobi method.
//
// A team takes one matrix, and its squads rotate pairs of columns until all are orthogonal. That leaves A V = U S, so
// the columns' norms are the singular values. Dividing by them would not give U where one is zero or mere rounding
// error. U is therefore the Q of the sorted columns, which is orthonormal at any rank and can have further columns.
#include "linalg/householder.cuh"
#include "linalg/jacobi.cuh"

// A round-robin tournament of n columns: the pairs of a round are disjoint, and a sweep of all rounds has every pair.
struct Tournament {
    int n, pairs, rounds;

    __device__ explicit Tournament(int columns) : n(columns), pairs((n + 1) / 2), rounds(2 * pairs - 1) {}

    // Returns false for the column that sits a round out when n is odd.
    __device__ bool match(int round, int pair, int& p, int& q) const {
        p = pair == 0 ? rounds : round + pair - (round + pair >= rounds ? rounds : 0);
        q = round - pair + (round < pair ? rounds : 0);
        return p < n;
    }
};

// Calls `use(i, x, y)` for this member's entries of two columns, read ahead, and with zeros past their end.
template <class Sum, class T, class Use>
__device__ void each_row(Squad squad, const T* left, const T* right, int length, Use use) {
    constexpr int AHEAD = sizeof(T) <= 8 ? 8 : 4;
#pragma unroll 1
    for (int first = squad.member; first < length; first += AHEAD * squad.size) {
        T x[AHEAD], y[AHEAD];
#pragma unroll
        for (int ahead = 0; ahead < AHEAD; ahead++) {
            int i = first + ahead * squad.size;
            x[ahead] = i < length ? left[i] : T{};
            y[ahead] = i < length ? right[i] : T{};
        }
#pragma unroll
        for (int ahead = 0; ahead < AHEAD; ahead++) {
            use(first + ahead * squad.size, convert<Sum>(x[ahead]), convert<Sum>(y[ahead]));
        }
    }
}

// Rotates two columns of `length` entries, unless their first `rows` are orthogonal. Returns whether it did.
template <class Sum, class T>
__device__ bool orthogonalise(Squad squad, T* left, T* right, int rows, int length) {
    Products<Sum> sums = {};
    each_row<Sum>(squad, left, right, rows, [&](int, Sum x, Sum y) { sums.add(x, y); });
    sums = squad.sum(sums);
    if (!sums.template need_rotation<T>(rows)) {
        return false;
    }
    Rotation<Sum> rotation(sums.alpha, sums.beta, sums.gamma);
    each_row<Sum>(squad, left, right, length, [&](int i, Sum x, Sum y) {
        rotation.apply(x, y);
        if (i < length) {
            left[i] = convert<T>(x);
            right[i] = convert<T>(y);
        }
    });
    return true;
}

// Returns whether this thread's squad rotated anything. Each column has `length` entries: A's, and then V's.
template <class Sum, class T>
__device__ bool sweep(Team team, T* a, int rows, int columns, int length, int64 stride) {
    Tournament tournament(columns);
    bool rotated = false;
    for (int round = 0; round < tournament.rounds; round++) {
        team.share(0, tournament.pairs, [&](int pair, bool present) {
            int p, q;
            present &= tournament.match(round, pair, p, q);
            rotated |= orthogonalise<Sum>(team.squad, a + p * stride, a + q * stride, present ? rows : 0, length);
        });
        team.sync();
    }
    return rotated;
}

// Right even when the squares underflow.
template <class T>
__device__ double norm_of(Squad squad, const T* column, int rows) {
    double squared = squared_norm(squad, column, rows), enlarged = squared_norm(squad, column, rows, 0x1p600);
    return squared > 0x1p-800 ? sqrt(squared) : sqrt(enlarged) * 0x1p-600;
}

// The rotations are worked out in Sum. `u_columns` is 0 when no vectors are wanted. A team's bench has a tau and a norm
// for each column, the columns at `stride`, and in shared memory room for A again if vectors are wanted.
template <class T, class Sum, int SQUAD, bool SHARED>
__global__ void svd(T* matrices, RealOf<T>* singular_values, T* all_u, T* all_vh, int* info, int64 count,
                    int64 all_rows, int64 all_columns, int64 u_columns, int64 stride, Benches benches, int64 squads) {
    Team team(SQUAD, squads, count);
    Squad squad = team.squad;
    int64 item = team.number();
    if (item >= count) {
        return;
    }
    int rows = static_cast<int>(all_rows), columns = static_cast<int>(all_columns);
    int length = u_columns == 0 ? rows : rows + columns;
    T* given = matrices + item * rows * columns;
    auto* taus = reinterpret_cast<Wide<T>*>(benches.of<SHARED>(team));
    T* a = reinterpret_cast<T*>(taus + 2 * columns);
    auto* norms = reinterpret_cast<double*>(taus + columns);
    T* sorted = SHARED ? a + columns * stride : given;

    unsigned largest = 0;
    for (int i = squad.member; i < rows * columns; i += squad.size) {
        largest = max(largest, magnitude(given[i]));
    }
    Scale<RealOf<T>> scale(squad.fold(largest, [](unsigned x, unsigned y) { return max(x, y); }));
    for (int j = team.squad_index; j < columns; j += team.squads) {
        for (int i = squad.member; i < length; i += squad.size) {
            a[j * stride + i] = i < rows ? given[j * rows + i] * scale.down : convert<T>(i - rows == j ? 1 : 0);
        }
    }
    team.sync();

    bool moving = true;
    // A team that has finished sweeps on with the others of its warp, and rotates nothing.
    for (int sweeps = 0; __any_sync(squad.lanes, moving) && sweeps < MAX_SWEEPS; sweeps++) {
        moving = team.any(sweep<Sum>(team, a, rows, columns, length, stride));
    }
    if (team.member == 0) {
        info[item] = moving;
    }

    team.share(0, columns, [&](int j, bool present) {
        double norm = norm_of(squad, a + j * stride, rows);
        if (present && squad.member == 0) {
            norms[j] = norm;
        }
    });
    team.sync();
    for (int j = team.squad_index; j < columns; j += team.squads) {
        int place = place_of(j, columns, [&](int other) { return -norms[other]; });
        if (squad.member == 0) {
            singular_values[item * columns + place] = convert<RealOf<T>>(norms[j] * scale.up);
        }
        for (int i = squad.member; u_columns > 0 && i < rows; i += squad.size) {
            sorted[place * rows + i] = a[j * stride + i];
            if (i < columns) {
                all_vh[(item * columns + i) * columns + place] = conjugate(a[j * stride + rows + i]);
            }
        }
    }
    if (u_columns == 0) {
        return;
    }

    team.sync();
    factorise_qr(team, sorted, taus, rows, columns);
    form_basis(team, sorted, taus, rows, columns, all_u + item * u_columns * rows, static_cast<int>(u_columns),
               SHARED ? a + team.squad_index * stride : nullptr,
               [&](int j) { return j < columns && real_part(sorted[j * rows + j]) < 0 ? -1 : 1; });
}
