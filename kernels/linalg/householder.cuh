// QR of one column-major matrix by a team, with LAPACK's reflectors and so with its signs.
//
// A reflector's v starts with an implied 1 on the diagonal and goes on below it. Sums are kept in double precision. The
// matrix has been scaled so that the squares of its largest entries fit. A squad that has no column goes through the
// same steps with a length of 0.
#pragma once

#include "common/team.cuh"
#include "linalg/reflector.cuh"

template <class T>
__device__ double squared_norm(Squad squad, const T* column, int length, double scale = 1) {
    double sum = 0;
    for (int i = squad.member; i < length; i += squad.size) {
        sum += squared_magnitude(widen(column[i]) * scale);
    }
    return squad.sum(sum);
}

// `v` and `column` point at the reflector's first row.
template <class T>
__device__ void reflect(Squad squad, const T* v, Wide<T> tau, T* column, int length) {
    auto v_at = [&](int i) { return i == 0 ? convert<Wide<T>>(1) : widen(v[i]); };
    Wide<T> dot = {};
    for (int i = squad.member; i < length; i += squad.size) {
        dot = plus_product(dot, conjugate(v_at(i)), widen(column[i]));
    }
    dot = tau * squad.sum(dot);
    for (int i = squad.member; i < length; i += squad.size) {
        column[i] = convert<T>(minus_product(widen(column[i]), v_at(i), dot));
    }
    squad.sync();
}

// Leaves R on and above the diagonal, and the reflectors below it.
template <class T>
__device__ void factorise_qr(Team team, T* a, Wide<T>* taus, int rows, int columns) {
    for (int k = 0; k < min(rows, columns); k++) {
        T* v = a + k * rows + k;
        Reflector<Wide<T>> reflector(widen(v[0]), squared_norm(team.squad, v + 1, rows - k - 1));
        team.sync();
        for (int i = team.member; i < rows - k; i += team.size) {
            v[i] = i == 0 ? convert<T>(reflector.beta) : convert<T>(widen(v[i]) * reflector.factor);
        }
        if (team.member == 0) {
            taus[k] = reflector.tau;
        }
        team.sync();
        team.share(k + 1, columns, [&](int j, bool present) {
            reflect(team.squad, v, conjugate(reflector.tau), a + j * rows + k, present ? rows - k : 0);
        });
        team.sync();
    }
}

// Writes the first `columns` of Q, each times `sign_of(j)`. A squad works its column out in `spare`, unless that is
// null.
template <class T, class SignOf>
__device__ void form_basis(Team team, const T* a, const Wide<T>* taus, int rows, int reflectors, T* basis, int columns,
                           T* spare, SignOf sign_of) {
    Squad squad = team.squad;
    team.share(0, columns, [&](int j, bool present) {
        int length = present ? rows : 0;
        T* target = basis + j * rows;
        T* column = spare != nullptr ? spare : target;
        for (int i = squad.member; i < length; i += squad.size) {
            column[i] = convert<T>(i == j ? sign_of(j) : 0);
        }
        squad.sync();
        for (int k = min(j / team.squads * team.squads + team.squads, reflectors) - 1; k >= 0; k--) {
            reflect(squad, a + k * rows + k, taus[k], column + k, k <= j ? length - k : 0);
        }
        for (int i = squad.member; spare != nullptr && i < length; i += squad.size) {
            target[i] = column[i];
        }
    });
}
