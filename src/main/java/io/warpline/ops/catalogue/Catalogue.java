package io.warpline.ops.catalogue;

import io.warpline.ops.Operation;
import io.warpline.ops.array.Creation;
import io.warpline.ops.array.Joining;
import io.warpline.ops.array.RandomNumbers;
import io.warpline.ops.array.Ranges;
import io.warpline.ops.array.Repetition;
import io.warpline.ops.array.Shapes;
import io.warpline.ops.elementwise.Elementwise;
import io.warpline.ops.index.Indexing;
import io.warpline.ops.index.Selection;
import io.warpline.ops.linalg.Eigenvalues;
import io.warpline.ops.linalg.Factorisations;
import io.warpline.ops.linalg.MatrixFunctions;
import io.warpline.ops.linalg.Products;
import io.warpline.ops.linalg.SingularValues;
import io.warpline.ops.linalg.Solvers;
import io.warpline.ops.linalg.Structured;
import io.warpline.ops.reduce.Norms;
import io.warpline.ops.reduce.Reductions;
import io.warpline.ops.reduce.Statistics;
import io.warpline.ops.reduce.Tallies;
import io.warpline.ops.signal.Cosine;
import io.warpline.ops.signal.Filters;
import io.warpline.ops.signal.Fourier;
import io.warpline.ops.signal.Spectra;
import io.warpline.ops.sort.Searching;
import io.warpline.ops.sort.Sets;
import io.warpline.ops.sort.Sorting;
import io.warpline.problem.Code;
import io.warpline.problem.Names;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Every built-in operation. */
public final class Catalogue {
    /** Operations that the reference lists together. */
    public record Family(String title, List<Operation> operations) {}

    public static final List<Family> FAMILIES = List.of(
            new Family("Products", Products.OPERATIONS),
            new Family("Solvers", Solvers.OPERATIONS),
            new Family("LU, Cholesky and QR", Factorisations.OPERATIONS),
            new Family("Eigenvalues", Eigenvalues.OPERATIONS),
            new Family("Singular values", SingularValues.OPERATIONS),
            new Family("Matrix functions", MatrixFunctions.OPERATIONS),
            new Family("Sparse and tridiagonal matrices", Structured.OPERATIONS),
            new Family("Norms", Norms.OPERATIONS),
            new Family("Fourier transforms", Fourier.OPERATIONS),
            new Family("Cosine transforms", Cosine.OPERATIONS),
            new Family("Spectra", Spectra.OPERATIONS),
            new Family("Filters", Filters.OPERATIONS),
            new Family("Reductions", Reductions.OPERATIONS),
            new Family("Statistics", Statistics.OPERATIONS),
            new Family("Running sums, ragged sums and counts", Tallies.OPERATIONS),
            new Family("Selection", Selection.OPERATIONS),
            new Family("Sorting", Sorting.OPERATIONS),
            new Family("Searching", Searching.OPERATIONS),
            new Family("Sets", Sets.OPERATIONS),
            new Family("Element-wise", Elementwise.OPERATIONS),
            new Family("Creation", Creation.OPERATIONS),
            new Family("Ranges", Ranges.OPERATIONS),
            new Family("Random numbers", RandomNumbers.OPERATIONS),
            new Family("Shapes", Shapes.OPERATIONS),
            new Family("Joining and parting", Joining.OPERATIONS),
            new Family("Repeating, rolling and padding", Repetition.OPERATIONS),
            new Family("Indexing", Indexing.OPERATIONS));

    public static final List<Operation> OPERATIONS =
            FAMILIES.stream().flatMap(family -> family.operations().stream()).toList();

    public static final List<String> NAMES =
            OPERATIONS.stream().map(Operation::name).toList();

    private static final Map<String, Operation> BY_NAME =
            OPERATIONS.stream().collect(Collectors.toUnmodifiableMap(Operation::name, operation -> operation));

    private Catalogue() {}

    /** The operation of that name, in any letter case. */
    public static Optional<Operation> lookUp(String name) {
        return Optional.ofNullable(BY_NAME.get(Names.lower(name)));
    }

    /** The same, for a name that must be known. */
    public static Operation find(String name) {
        return lookUp(name).orElseThrow(() -> Names.unknown(Code.NOT_FOUND, "operation", name, NAMES));
    }
}
