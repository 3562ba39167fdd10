package io.warpline.tensor;

import static java.util.Objects.requireNonNull;

import io.warpline.problem.Code;
import io.warpline.problem.Names;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** An element type, with NumPy's name and promotion rules. */
public enum DType {
    BOOL(Kind.BOOL, 1),
    INT8(Kind.SIGNED, 1),
    INT16(Kind.SIGNED, 2),
    INT32(Kind.SIGNED, 4),
    INT64(Kind.SIGNED, 8),
    UINT8(Kind.UNSIGNED, 1),
    UINT16(Kind.UNSIGNED, 2),
    UINT32(Kind.UNSIGNED, 4),
    UINT64(Kind.UNSIGNED, 8),
    FLOAT16(Kind.FLOAT, 2),
    FLOAT32(Kind.FLOAT, 4),
    FLOAT64(Kind.FLOAT, 8),
    COMPLEX64(Kind.COMPLEX, 8),
    COMPLEX128(Kind.COMPLEX, 16);

    /** A family of dtypes. */
    public enum Kind {
        BOOL,
        SIGNED,
        UNSIGNED,
        FLOAT,
        COMPLEX
    }

    public static final List<DType> ALL = List.of(values());
    public static final List<String> LABELS = ALL.stream().map(DType::label).toList();

    private static final Map<DType, Map<DType, DType>> PROMOTIONS = tableOf(first -> tableOf(first::findPromotion));

    private final String label = Names.lower(name());
    private final Kind kind;
    private final int sizeBytes;

    DType(Kind kind, int sizeBytes) {
        this.kind = kind;
        this.sizeBytes = sizeBytes;
    }

    /** The dtype of that name, in any spelling of NumPy's or KServe's. A byte order in it is ignored. */
    public static Optional<DType> lookUp(String name) {
        return DTypeNames.lookUp(name);
    }

    /** The same, for a name that must be known. */
    public static DType named(String name) {
        return lookUp(name).orElseThrow(() -> Names.unknown(Code.INVALID_ARGUMENT, "dtype", name, LABELS));
    }

    public String label() {
        return label;
    }

    public Kind kind() {
        return kind;
    }

    public int sizeBytes() {
        return sizeBytes;
    }

    public boolean isComplex() {
        return kind == Kind.COMPLEX;
    }

    /** Whether this is a floating-point type, real or complex. */
    public boolean isInexact() {
        return kind == Kind.FLOAT || kind == Kind.COMPLEX;
    }

    /** The type of each part of a complex number; any other type is its own. */
    public DType realPart() {
        return switch (this) {
            case COMPLEX64 -> FLOAT32;
            case COMPLEX128 -> FLOAT64;
            default -> this;
        };
    }

    /** NumPy's {@code result_type}: the first type, in order of kind and size, that holds both. */
    public DType promote(DType other) {
        return this == other
                ? this
                : requireNonNull(requireNonNull(PROMOTIONS.get(this)).get(other));
    }

    private static <T> Map<DType, T> tableOf(Function<DType, T> entry) {
        Map<DType, T> table = new EnumMap<>(DType.class);
        ALL.forEach(dtype -> table.put(dtype, entry.apply(dtype)));
        return table;
    }

    private DType findPromotion(DType other) {
        return ALL.stream()
                .filter(candidate -> candidate.holds(this) && candidate.holds(other))
                .min(Comparator.comparing(DType::isComplex)
                        .thenComparing(DType::isInexact)
                        .thenComparingInt(DType::sizeBytes))
                .orElseThrow();
    }

    /** NumPy's safe casting, under which float64 holds every integer. */
    private boolean holds(DType other) {
        return switch (other.kind) {
            case BOOL -> true;
            case SIGNED, UNSIGNED ->
                kind == other.kind
                        ? sizeBytes >= other.sizeBytes
                        : realPart() == FLOAT64 || (kind != Kind.UNSIGNED && realPart().sizeBytes > other.sizeBytes);
            case FLOAT -> isInexact() && realPart().sizeBytes >= other.sizeBytes;
            case COMPLEX -> isComplex() && sizeBytes >= other.sizeBytes;
        };
    }
}
