// A = U S V' for a batch of column-major matrices with rows >= columns, by the one-sided Jacobi method.
//
// A team takes one matrix, and its squads rotate pairs of columns until all are orthogonal. That leaves A V = U S, so
// the columns' norms are the singular values. Dividing by them would not give U where one is zero or mere rounding
// error. U is therefore the Q of the sorted columns, which is orthonormal at any rank and can have further columns.
#include "householder.cuh"
#include "jacobi.cuh"

// For each item: `norms` and `taus` have an entry for each column, `sorted` has A's shape and `rotations` V's. Only
// `norms` is used when no vectors are wanted.
template <class T>
struct Scratch {
    double* norms;
    Wide<T>* taus;
    T* sorted;
    T* rotations;
};

// Returns whether this thread's squad rotated anything.
template <class T>
__device__ bool sweep(Team team, T* a, T* v, int64 rows, int64 columns, double negligible) {
    // Above the rounding of the entries, and of the sums that measure them.
    double tolerance = fmax(2 * EPSILON<T>, sqrt(static_cast<double>(rows)) * EPSILON<double>);
    Tournament tournament(columns);
    Squad squad = team.squad;
    bool rotated = false;
    for (int round = 0; round < tournament.rounds; round++) {
        for (int pair = team.squad_index, p, q; pair < tournament.pairs; pair += team.squads) {
            if (!tournament.match(round, pair, p, q)) {
                continue;
            }
            double alpha = 0, beta = 0;
            Wide<T> gamma = {};
            for (int64 i = squad.member; i < rows; i += squad.size) {
                Wide<T> x = widen(a[p * rows + i]);
                Wide<T> y = widen(a[q * rows + i]);
                alpha += squared_magnitude(x);
                beta += squared_magnitude(y);
                gamma = gamma + conjugate(x) * y;
            }
            alpha = squad.sum(alpha);
            beta = squad.sum(beta);
            gamma = squad.sum(gamma);
            if (fmin(alpha, beta) > negligible && absolute(gamma) > tolerance * sqrt(alpha) * sqrt(beta)) {
                auto rotation = Rotation<T>::diagonalising(alpha, beta, gamma);
                rotation.apply(squad, a + p * rows, a + q * rows, rows);
                if (v != nullptr) {
                    rotation.apply(squad, v + p * columns, v + q * columns, columns);
                }
                rotated = true;
            }
        }
        team.sync();
    }
    return rotated;
}

// Right even when the squares underflow.
template <class T>
__device__ double norm_of(Squad squad, const T* column, int64 rows) {
    double squared = squared_norm(squad, column, rows);
    return squared > 0x1p-800 ? sqrt(squared) : sqrt(squared_norm(squad, column, rows, 0x1p600)) * 0x1p-600;
}

// `u_columns` is 0 when no vectors are wanted.
template <class T>
__global__ void svd(T* matrices, RealOf<T>* singular_values, T* all_u, T* all_vh, int* info, int64 count, int64 rows,
                    int64 columns, int64 u_columns, Scratch<T> scratch, TeamShape shape) {
    Team team(shape);
    Squad squad = team.squad;
    int64 item = team.number();
    if (item >= count) {
        return;
    }
    T* a = matrices + item * rows * columns;
    T* v = u_columns == 0 ? nullptr : scratch.rotations + item * columns * columns;
    double epsilon_squared = EPSILON<T> * EPSILON<T>;
    double negligible = squared_norm(squad, a, rows * columns) * epsilon_squared * epsilon_squared;
    if (v != nullptr) {
        set_identity(team, v, columns);
    }
    team.sync();

    bool moving = true;
    for (int sweeps = 0; moving && sweeps < MAX_SWEEPS; sweeps++) {
        moving = team.any(sweep(team, a, v, rows, columns, negligible));
    }
    if (team.member == 0) {
        info[item] = moving;
    }

    double* norms = scratch.norms + item * columns;
    for (int j = team.squad_index; j < columns; j += team.squads) {
        double norm = norm_of(squad, a + j * rows, rows);
        if (squad.member == 0) {
            norms[j] = norm;
        }
    }
    team.sync();
    T* sorted = scratch.sorted + item * rows * columns;
    for (int j = team.squad_index; j < columns; j += team.squads) {
        int64 place = place_of(j, static_cast<int>(columns), [&](int other) { return -norms[other]; });
        if (squad.member == 0) {
            singular_values[item * columns + place] = convert<RealOf<T>>(norms[j]);
        }
        for (int64 i = squad.member; v != nullptr && i < rows; i += squad.size) {
            sorted[place * rows + i] = a[j * rows + i];
            if (i < columns) {
                all_vh[(item * columns + i) * columns + place] = conjugate(v[j * columns + i]);
            }
        }
    }
    if (v == nullptr) {
        return;
    }

    team.sync();
    Wide<T>* taus = scratch.taus + item * columns;
    factorise_qr(team, sorted, taus, rows, columns);
    for (int64 j = team.squad_index; j < u_columns; j += team.squads) {
        double sign = j < columns && real_part(sorted[j * rows + j]) < 0 ? -1 : 1;
        form_column(squad, sorted, taus, rows, columns, j, sign, all_u + (item * u_columns + j) * rows);
    }
}
