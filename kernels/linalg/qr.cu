// A = Q R for a batch of column-major matrices of any shape, with a team for each. R replaces the upper triangle of A.
#include "linalg/householder.cuh"

// A team's bench has a tau for each reflector, and in shared memory room for A and for a column of each squad.
template <class T, int SQUAD, bool SHARED>
__global__ void qr(T* matrices, T* bases, int64 count, int64 all_rows, int64 all_columns, int64 basis_columns,
                   Benches benches, int64 squads) {
    Team team(SQUAD, squads, count);
    int64 item = team.number();
    if (item >= count) {
        return;
    }
    int rows = static_cast<int>(all_rows), columns = static_cast<int>(all_columns), reflectors = min(rows, columns);
    T* given = matrices + item * rows * columns;
    auto* taus = reinterpret_cast<Wide<T>*>(benches.of<SHARED>(team));
    T* a = SHARED ? reinterpret_cast<T*>(taus + reflectors) : given;
    for (int i = team.member; SHARED && i < rows * columns; i += team.size) {
        a[i] = given[i];
    }
    team.sync();
    factorise_qr(team, a, taus, rows, columns);
    for (int i = team.member; SHARED && i < rows * columns; i += team.size) {
        given[i] = a[i];
    }
    form_basis(team, a, taus, rows, reflectors, bases + item * basis_columns * rows, static_cast<int>(basis_columns),
               SHARED ? a + (columns + team.squad_index) * rows : nullptr, [](int) { return 1; });
}
