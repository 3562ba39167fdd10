// LAPACK's getrf for a batch of column-major matrices that are narrow, and too tall for lu_factor.cu.
//
// A team takes one matrix. For each column, every squad finds the pivot for itself; the team then swaps two rows and
// scales the column, and the squads share out the columns to its right.
#include "common/team.cuh"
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
__global__ void tall_lu(T* matrices, int* pivots, int* info, int64 count, int64 rows, int64 columns, int64 squads) {
    Team team(WARP, squads, count);
    int64 item = team.number();
    if (item >= count) {
        return;
    }
    T* a = matrices + item * rows * columns;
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
