// The implicit QL method with Wilkinson's shift, by which one thread finds the eigenvalues of a real, symmetric,
// tridiagonal matrix whose largest entry is about 1 or more.
#pragma once

#include "linalg/scaling.cuh"

// Rotation i mixes the columns i and i + 1 of the eigenvectors.
template <class Real>
struct alignas(2 * sizeof(Real)) Turn {
    Real cosine, sine;
};

// The rotations of one sweep, which apply from `last` - 1 down to `first`.
struct Span {
    int first, last;
};

// The card's estimate and one step of Newton's method: as exact as a root and a division, in half their time.
__device__ inline float reciprocal_root(float x) {
    float estimate = rsqrtf(x);
    return fma(fma(-x * estimate, estimate, 1.0f), estimate / 2, estimate);
}

__device__ inline double reciprocal_root(double x) { return rsqrt(x); }

template <class Real>
struct Tridiagonal {
    // An eigenvalue takes two or three. After the first limit, it need only be right beside the largest entry.
    static constexpr int PATIENT_SWEEPS = 12, MAX_SWEEPS = 60;

    // `beside[i]` joins i and i + 1.
    Real *diagonal, *beside;
    Turn<Real>* turns;
    int n;
    // The block that is being worked on, and the sweeps since its top last moved.
    int top = 0, bottom = 0, sweeps = 0;

    __device__ bool is_negligible(Real joint, Real above, Real below) const {
        Real least = sweeps < PATIENT_SWEEPS ? EPSILON<Real> : 1;
        return fabs(joint) <= EPSILON<Real> / 2 * fmax(fabs(above) + fabs(below), least);
    }

    __device__ bool splits_after(int i) const {
        return i == n - 1 || is_negligible(beside[i], diagonal[i], diagonal[i + 1]);
    }

    // Moves on to the next block that is not diagonal, and returns whether there is one to sweep.
    __device__ bool advance() {
        while (top < n - 1 && splits_after(top)) {
            top++;
            sweeps = 0;
        }
        if (bottom <= top) {
            for (bottom = top; !splits_after(bottom);) {
                bottom++;
            }
        }
        return !is_diagonal() && sweeps < MAX_SWEEPS;
    }

    __device__ bool is_diagonal() const { return top >= n - 1; }

    // Chases a bulge from the bottom of the block to its top. Each rotation waits for the one before, so the next
    // entries are read ahead, and new splits are noticed on the way.
    __device__ Span sweep() {
        Real ratio = (diagonal[top + 1] - diagonal[top]) / (2 * beside[top]);
        Real shift = diagonal[top] - beside[top] / (ratio + copysign(sqrt(ratio * ratio + 1), ratio));
        Real lower = diagonal[bottom], lowest = 0, g = lower - shift, sine = 1, cosine = 1, moved = 0;
        Real next_joint = beside[bottom - 1], next_upper = diagonal[bottom - 1];
        Span span = {top, bottom};
        for (int i = span.last - 1; i >= top; i--) {
            Real joint = next_joint, upper = next_upper;
            next_joint = beside[max(i - 1, 0)];
            next_upper = diagonal[max(i - 1, 0)];
            Real bulge = sine * joint, kept = cosine * joint;
            Real square = bulge * bulge + g * g;
            if (square <= NEGLIGIBLE_SQUARE<Real>) {
                span.first = bottom = i + 1;
                g = 0;
                beside[i] = kept;
                break;
            }
            Real reciprocal = reciprocal_root(square);
            sine = bulge * reciprocal;
            cosine = g * reciprocal;
            lower -= moved;
            Real spread = (upper - lower) * sine + 2 * cosine * kept;
            moved = sine * spread;
            g = cosine * spread - kept;

            Real settled = lower + moved, joined = square * reciprocal;
            bool splits = i + 1 == span.last || is_negligible(joined, settled, lowest);
            bottom = splits ? i + 1 : bottom;
            turns[i] = {cosine, sine};
            diagonal[i + 1] = lowest = settled;
            beside[i + 1] = splits ? 0 : joined;
            lower = upper;
        }
        diagonal[span.first] = lower - moved;
        beside[span.first] = g;
        sweeps++;
        return span;
    }
};
