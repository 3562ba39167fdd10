package io.warpline.ops.signal;

import io.warpline.expand.Reduction;
import io.warpline.graph.Node;
import io.warpline.ops.Param;
import io.warpline.problem.Names;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.Optional;

/** What detrending takes from a signal: its mean, or the straight line that fits it by least squares. */
enum Trend {
    CONSTANT,
    LINEAR;

    /** The parameter {@code detrend}. It takes {@code false} for {@code none}, as SciPy does. */
    static final Param<Optional<Trend>> PARAM = new Param<>(
            "detrend",
            "keyword",
            List.of("constant", "linear", "none"),
            "none",
            "What to subtract from each segment: its mean, the straight line that fits it best, or nothing.",
            text -> switch (Names.lower(text)) {
                case "none", "null", "false" -> Optional.empty();
                default -> Optional.of(Names.match("value of detrend", text, Trend.class));
            });

    /** The rows without their trend, in their own dtype. It is subtracted in double precision, so a large offset costs no digits. */
    Node removedFrom(Node rows) {
        Node x = rows.wide();
        Reduction over = new Reduction(x, List.of(x.rank() - 1));
        if (this == CONSTANT || over.length() <= 1) {
            return x.minus(over.mean(x)).as(rows.dtype());
        }
        // With time counted from the middle, the mean and the slope do not depend on each other.
        double n = (double) over.length();
        Node time = x.indices(-1).as(DType.FLOAT64).plus((1 - n) / 2);
        Node spread = time.number(n * (n * n - 1) / 12);
        return x.partwise(part -> {
                    // As the two parts of one number, both sums take one pass.
                    Node sums = over.sum(part.withImaginary(part.times(time)));
                    Node line = sums.real()
                            .dividedBy(time.number(n))
                            .withImaginary(sums.imaginary().dividedBy(spread));
                    return part.minus(line.real()).minus(line.imaginary().times(time));
                })
                .as(rows.dtype());
    }
}
