// LAPACK's Householder reflector I - tau v v', whose adjoint turns a column into (beta, 0, ..., 0) with a real beta.
#pragma once

#include "linalg/scaling.cuh"

// v is 1, and then the rest of the column times `factor`. The matrix must be scaled so that its squares fit.
template <class T>
struct Reflector {
    RealOf<T> beta;
    T tau = {}, factor = {};

    // From the column's first entry, and the sum of the squares of the others.
    __device__ Reflector(T alpha, RealOf<T> below) : beta(real_part(alpha)) {
        if (below + imaginary_part(alpha) * imaginary_part(alpha) > NEGLIGIBLE_SQUARE<T>) {
            beta = -copysign(sqrt(squared_magnitude(alpha) + below), beta);
            T excess = alpha - convert<T>(beta);
            tau = excess / convert<T>(-beta);
            factor = convert<T>(1) / excess;
        }
    }
};
