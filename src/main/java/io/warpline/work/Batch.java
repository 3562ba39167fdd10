package io.warpline.work;

import io.warpline.plan.Buffer;
import io.warpline.plan.BufferUses;
import io.warpline.plan.Matrices;
import io.warpline.plan.Primitive;
import java.util.List;
import java.util.Optional;

/**
 * The matrices of a primitive that factorises or solves each by itself, and so can be cut between them.
 *
 * @param count in one job
 * @param order the shorter side of each
 * @param buffers those that have an equal share for each matrix, in their order
 */
public record Batch(long count, int order, List<Buffer> buffers) {

    /** Empty for any other primitive. */
    public static Optional<Batch> of(Primitive primitive) {
        return switch (primitive) {
            case Primitive.Direct direct -> Optional.of(direct(direct));
            case Primitive.Equilibrate scaling -> of(primitive, scaling.matrices());
            case Primitive.LuFactor lu -> of(primitive, lu.matrices());
            case Primitive.LuSolve solve -> of(primitive, solve.factors());
            case Primitive.TriangularSolve solve -> of(primitive, solve.triangles());
            case Primitive.Cholesky cholesky -> of(primitive, cholesky.matrices());
            case Primitive.Qr qr -> of(primitive, qr.matrices());
            case Primitive.Eigh eigh -> of(primitive, eigh.matrices());
            case Primitive.Eig eig -> of(primitive, eig.matrices());
            case Primitive.Svd svd -> of(primitive, svd.matrices());
            default -> Optional.empty();
        };
    }

    private static Optional<Batch> of(Primitive primitive, Matrices matrices) {
        return Optional.of(new Batch(matrices.count(), matrices.shorterSide(), BufferUses.of(primitive)));
    }

    /** The inputs of a solve may repeat, so a loop nest finds those. */
    private static Batch direct(Primitive.Direct direct) {
        List<Buffer> buffers = BufferUses.of(direct);
        return new Batch(
                direct.statuses().elementCount(),
                Math.min(direct.rows(), direct.columns()),
                direct.task() == Primitive.Direct.Task.SOLVE
                        ? buffers.subList(direct.inputs().size(), buffers.size())
                        : buffers);
    }
}
