// A = Q R for a batch of column-major matrices of any shape, with a team for each. R replaces the upper triangle of A.
#include "householder.cuh"

template <class T>
__global__ void qr(T* matrices, T* bases, Wide<T>* all_taus, int64 count, int64 rows, int64 columns,
                   int64 basis_columns, TeamShape shape) {
    Team team(shape);
    int64 item = team.number();
    if (item >= count) {
        return;
    }
    int64 reflectors = min(rows, columns);
    T* a = matrices + item * rows * columns;
    Wide<T>* taus = all_taus + item * reflectors;
    factorise_qr(team, a, taus, rows, columns);
    for (int64 j = team.squad_index; j < basis_columns; j += team.squads) {
        form_column(team.squad, a, taus, rows, reflectors, j, 1, bases + (item * basis_columns + j) * rows);
    }
}
