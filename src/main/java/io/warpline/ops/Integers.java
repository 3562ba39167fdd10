package io.warpline.ops;

/** The rules by which a job or a pipeline computes with integers. */
public enum Integers {
    /** Refuses results that wrap around easily, and reads bare numbers as floats unless 64-bit integers are beside them. */
    GUARDED,
    NUMPY;

    /** Its name is not among {@link Routine#OPTION_NAMES}, so a pipeline may have such a parameter. */
    public static final Param<Integers> OPTION = Param.choice(
            "integers",
            GUARDED,
            "With numpy, integer arithmetic and bare whole numbers behave as in NumPy: 8 and 16 bits wrap around, and products of integers are integers.");
}
