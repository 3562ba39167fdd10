// LAPACK's getrf for a batch of column-major matrices that need not be square, which cuBLAS does not take.
//
// A team takes one matrix. For each column, every squad finds the pivot for itself; the team then swaps two rows and
// scales the column, and the squads share out the columns to its right.
//
// It also mends square complex matrices after cuBLAS, which chooses pivots by their squares. `originals` then has the
// matrices as they were, and a team starts again only if the square of some pivot may not have fitted.
#include "common/team.cuh"
#include "linalg/scaling.cuh"
#include "reduce/reducers.cuh"

template <class T>
__device__ int64 find_pivot(Squad squad, const T* column, int64 first, int64 rows) {
    using Best = reducer::Argmax<double>;
    auto best = Best::identity();
    for (int64 i = first + squad.member; i < rows; i += squad.size) {
        best = Best::join(best, Best::lift(fabs(real_part(column[i])) + fabs(imaginary_part(column[i])), i));
    }
    return Best::finish(squad.fold(best, [](Best::State x, Best::State y) { return Best::join(x, y); }));
}

template <class T>
__device__ bool has_extreme_pivot(Team team, const T* factors, int64 n) {
    constexpr int BOUND = IS_SINGLE<T> ? 60 : 500;
    bool extreme = false;
    for (int64 k = team.member; k < n; k += team.size) {
        unsigned size = magnitude(factors[k * n + k]);
        extreme |= size < MAGNITUDE_AT<T, -BOUND> || size > MAGNITUDE_AT<T, BOUND>;
    }
    return team.any(extreme);
}

template <class T, int SQUAD>
__global__ void rectangular_lu(T* matrices, const T* originals, int* pivots, int* info, int64 count, int64 rows,
                               int64 columns, int64 squads) {
    Team team(SQUAD, squads, count);
    int64 item = team.number();
    if (item >= count) {
        return;
    }
    T* a = matrices + item * rows * columns;
    if (originals != nullptr) {
        bool again = has_extreme_pivot(team, a, rows);
        team.squad.lanes = __ballot_sync(team.squad.lanes, again);
        if (!again) {
            return;
        }
        for (int64 i = team.member; i < rows * columns; i += team.size) {
            a[i] = originals[item * rows * columns + i];
        }
        team.sync();
    }
    int64 steps = min(rows, columns);
    bool singular = false;
    for (int64 k = 0; k < steps; k++) {
        T* column = a + k * rows;
        int64 pivot_row = find_pivot(team.squad, column, k, rows);
        T pivot = column[pivot_row];
        singular |= pivot == T{};
        team.sync();
        if (team.member == 0) {
            pivots[item * steps + k] = static_cast<int>(pivot_row + 1);
        }
        for (int64 j = team.member; j < columns; j += team.size) {
            exchange(a[j * rows + k], a[j * rows + pivot_row]);
        }
        team.sync();
        for (int64 i = k + 1 + team.member; i < rows && !(pivot == T{}); i += team.size) {
            column[i] = column[i] / pivot;
        }
        team.sync();
        for (int64 j = k + 1 + team.squad_index; j < columns; j += team.squads) {
            for (int64 i = k + 1 + team.squad.member; i < rows; i += team.squad.size) {
                a[j * rows + i] = a[j * rows + i] - column[i] * a[j * rows + k];
            }
        }
        team.sync();
    }
    if (team.member == 0) {
        info[item] = singular;
    }
}
