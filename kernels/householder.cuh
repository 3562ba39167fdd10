// QR of one column-major matrix by a team, with LAPACK's reflectors and so with its signs.
//
// Reflector k is I - tau v v', where v starts with an implied 1 on the diagonal and goes on below it. Sums are kept in
// double precision. The host has scaled the matrix so that the squares of its largest entries fit.
#pragma once

#include "team.cuh"

template <class T>
__device__ double squared_norm(Squad squad, const T* column, int64 length, double scale = 1) {
    double sum = 0;
    for (int64 i = squad.member; i < length; i += squad.size) {
        sum += squared_magnitude(widen(column[i]) * scale);
    }
    return squad.sum(sum);
}

// `v` and `column` point at the reflector's first row.
template <class T>
__device__ void reflect(Squad squad, const T* v, Wide<T> tau, T* column, int64 length) {
    auto v_at = [&](int64 i) { return i == 0 ? convert<Wide<T>>(1) : widen(v[i]); };
    Wide<T> dot = {};
    for (int64 i = squad.member; i < length; i += squad.size) {
        dot = dot + conjugate(v_at(i)) * widen(column[i]);
    }
    dot = tau * squad.sum(dot);
    for (int64 i = squad.member; i < length; i += squad.size) {
        column[i] = convert<T>(widen(column[i]) - v_at(i) * dot);
    }
    squad.sync();
}

// Leaves R on and above the diagonal, and the reflectors below it.
template <class T>
__device__ void factorise_qr(Team team, T* a, Wide<T>* taus, int64 rows, int64 columns) {
    // A smaller sum of squares has lost digits to underflow, and is nothing beside the rest of the matrix.
    constexpr double NEGLIGIBLE = 0x1p-960;
    for (int64 k = 0; k < min(rows, columns); k++) {
        T* v = a + k * rows + k;
        double below = squared_norm(team.squad, v + 1, rows - k - 1);
        Wide<T> alpha = widen(v[0]);
        Wide<T> tau = {};
        team.sync();
        if (below + imaginary_part(alpha) * imaginary_part(alpha) > NEGLIGIBLE) {
            Wide<T> beta = convert<Wide<T>>(-copysign(sqrt(squared_magnitude(alpha) + below), real_part(alpha)));
            tau = (beta - alpha) / beta;
            for (int64 i = team.member; i < rows - k; i += team.size) {
                v[i] = convert<T>(i == 0 ? beta : widen(v[i]) / (alpha - beta));
            }
        }
        if (team.member == 0) {
            taus[k] = tau;
        }
        team.sync();
        for (int64 j = k + 1 + team.squad_index; j < columns; j += team.squads) {
            reflect(team.squad, v, conjugate(tau), a + j * rows + k, rows - k);
        }
        team.sync();
    }
}

// Writes column j of Q, times `sign`.
template <class T>
__device__ void form_column(Squad squad, const T* a, const Wide<T>* taus, int64 rows, int64 reflectors, int64 j,
                            double sign, T* column) {
    for (int64 i = squad.member; i < rows; i += squad.size) {
        column[i] = convert<T>(i == j ? sign : 0);
    }
    squad.sync();
    for (int64 k = min(j, reflectors - 1); k >= 0; k--) {
        reflect(squad, a + k * rows + k, taus[k], column + k, rows - k);
    }
}
