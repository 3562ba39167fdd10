// Eigenvalues, least first, and eigenvectors of a batch of small Hermitian matrices, by the two-sided Jacobi method.
//
// A team takes one column-major matrix, with a squad for each pair of a round. The squads rotate their two columns, and
// then their two rows, which zeroes one entry on each side of the diagonal. The product of the rotations gathers in
// `rotations`, unless that is null, and its sorted columns replace the matrix.
#include "jacobi.cuh"

// Returns whether this thread's squad rotated anything.
template <class T>
__device__ bool sweep(Team team, T* a, T* v, int n, double negligible) {
    Tournament tournament(n);
    bool rotated = false;
    for (int round = 0; round < tournament.rounds; round++) {
        int p, q;
        bool active = tournament.match(round, team.squad_index, p, q);
        double alpha = 0, beta = 0;
        Rotation<T> rotation = {};
        if (active) {
            alpha = real_part(a[p * n + p]);
            beta = real_part(a[q * n + q]);
            // The mean, because rounding makes the two triangles drift apart.
            Wide<T> gamma = (widen(a[q * n + p]) + conjugate(widen(a[p * n + q]))) * 0.5;
            active = absolute(gamma) > fmax(EPSILON<T> / 2 * sqrt(fabs(alpha)) * sqrt(fabs(beta)), negligible);
            rotation = active ? Rotation<T>::diagonalising(alpha, beta, gamma) : rotation;
        }
        team.squad.sync();
        if (active) {
            rotation.apply(team.squad, a + p * n, a + q * n, n);
            if (v != nullptr) {
                rotation.apply(team.squad, v + p * n, v + q * n, n);
            }
        }
        team.sync();
        if (active) {
            rotation.for_rows().apply(team.squad, a + p, a + q, n, n);
            team.squad.sync();
            if (team.squad.member == 0) {
                a[p * n + p] = convert<T>(alpha - rotation.shift);
                a[q * n + q] = convert<T>(beta + rotation.shift);
                a[p * n + q] = a[q * n + p] = T{};
            }
        }
        team.sync();
        rotated |= active;
    }
    return rotated;
}

template <class T>
__global__ void eigh(T* matrices, RealOf<T>* eigenvalues, T* rotations, int* info, int64 count, int64 order,
                     TeamShape shape) {
    Team team(shape);
    int64 item = team.number();
    if (item >= count) {
        return;
    }
    int n = static_cast<int>(order);
    T* a = matrices + item * n * n;
    T* v = rotations == nullptr ? nullptr : rotations + item * n * n;
    double largest = 0;
    for (int i = team.squad.member; i < n * n; i += team.squad.size) {
        largest = fmax(largest, absolute(widen(a[i])));
    }
    largest = team.squad.fold(largest, [](double x, double y) { return fmax(x, y); });
    if (v != nullptr) {
        set_identity(team, v, n);
    }
    team.sync();

    bool moving = true;
    for (int sweeps = 0; moving && sweeps < MAX_SWEEPS; sweeps++) {
        moving = team.any(sweep(team, a, v, n, EPSILON<T> * EPSILON<T> * largest));
    }
    if (team.member == 0) {
        info[item] = moving;
    }

    // The diagonal moves out of the way of the eigenvectors, and is sorted last.
    RealOf<T>* values = eigenvalues + item * n;
    for (int j = team.member; j < n; j += team.size) {
        values[j] = real_part(a[j * n + j]);
    }
    team.sync();
    auto value_at = [&](int j) { return values[j]; };
    RealOf<T> own[2] = {};
    int64 places[2] = {};
    for (int half = 0, j = 2 * team.squad_index; half < 2 && j < n; half++, j++) {
        own[half] = values[j];
        places[half] = place_of(j, n, value_at);
        for (int i = team.squad.member; v != nullptr && i < n; i += team.squad.size) {
            a[places[half] * n + i] = v[j * n + i];
        }
    }
    team.sync();
    for (int half = 0; half < 2 && 2 * team.squad_index + half < n && team.squad.member == 0; half++) {
        values[places[half]] = own[half];
    }
}
