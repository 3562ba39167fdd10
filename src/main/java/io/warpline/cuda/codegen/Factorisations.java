package io.warpline.cuda.codegen;

import static java.util.Objects.requireNonNull;

import io.warpline.cuda.codegen.code.Code;
import io.warpline.cuda.codegen.code.Cost;
import io.warpline.cuda.codegen.code.Index;
import io.warpline.cuda.codegen.code.Value;
import io.warpline.cuda.codegen.team.Context;
import io.warpline.cuda.codegen.team.Held;
import io.warpline.cuda.codegen.team.Memory;
import io.warpline.cuda.codegen.team.SharedMemory;
import io.warpline.cuda.codegen.team.Team.Position;
import io.warpline.cuda.compile.KernelName;
import io.warpline.cuda.compile.SharedConstant;
import io.warpline.cuda.driver.KernelCall;
import io.warpline.graph.Decomposition;
import io.warpline.graph.Node;
import io.warpline.tensor.DType;
import io.warpline.tensor.TensorType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Calls the device functions in {@code kernels/registers}, which solve and factorise a matrix. For LU and Cholesky, the threads of a warp
 * share the rows, and any further warps do the same work again. The others take matrices so tiny that every thread does the whole work.
 */
final class Factorisations {
    /** Of a row of right-hand sides that are solved together. More would save little. */
    private static final int MAX_SIDES_BYTES = 64;

    /** A matrix whose entries take more instructions in all is computed in a loop, and read back. */
    private static final int MAX_WRITTEN_OUT = 1500;

    /** What Jacobi's method usually takes. */
    private static final int SWEEPS = 5;

    private final Context context;
    private final Code code;
    private final Elements elements;
    private final Map<Node, List<Held>> results = new HashMap<>();

    /** The variable of an {@code Lu}, and what it keeps in shared memory. */
    private record Lu(Value factors, List<Value> memory) {}

    /** By the matrix, so that its solves and its determinant share one. */
    private final Map<Node, Lu> eliminations = new HashMap<>();

    Factorisations(Context context, Elements elements) {
        this.context = context;
        this.code = context.code();
        this.elements = elements;
    }

    Held of(Node node, int result) {
        if (!results.containsKey(node)) {
            results.put(node, new Call(node).write());
        }
        return requireNonNull(results.get(node)).get(result);
    }

    /** The code for one node. */
    private final class Call {
        private final Node node;
        private final Node a;
        private final DType dtype;
        private final long rows;
        private final long columns;
        private final int group;
        private final int words;
        private final List<TensorType> types;
        private final List<Held> outputs;

        Call(Node node) {
            this.node = node;
            this.a = node.input(0);
            this.dtype = a.dtype();
            this.rows = a.length(-2);
            this.columns = a.length(-1);
            this.group = switch ((Decomposition) node.op()) {
                case Decomposition.Solve _, Decomposition.Determinant _, Decomposition.Cholesky _ ->
                    Math.min(KernelCall.WARP, context.team().size());
                default -> 1;
            };
            this.words = Value.wordsOf(dtype);
            this.types = node.op().types(node.inputs());
            this.outputs = types.stream()
                    .map(type -> new Held(context, type.dtype(), type.shape().lengths()))
                    .toList();
        }

        List<Held> write() {
            Value status = switch ((Decomposition) node.op()) {
                case Decomposition.Solve _ -> solve(node.input(1));
                case Decomposition.Determinant(boolean asLogarithm) -> determinant(asLogarithm);
                case Decomposition.Cholesky _ -> {
                    Cost cost = updates((double) rows * (double) rows / 3).plus(steps(15, 20));
                    yield unpack(
                            construct(2 * slots() * (int) columns * words / 3, cost, "Cholesky", rows, group),
                            ".factor");
                }
                case Decomposition.Eigh eigh -> unpack(tiny("TinyEigh", rows, eigh.fromUpper()), ".values", ".vectors");
                case Decomposition.Qr(long basis) -> unpack(tiny("TinyQr", rows, columns, basis), ".q", ".r");
                case Decomposition.Svd(long basis) ->
                    unpack(tiny("TinySvd", rows, columns, Math.max(basis, columns)), ".u", ".values", ".vh");
            };
            putScalar(outputs.size() - 1, status);
            return outputs;
        }

        private Value solve(Node b) {
            Lu lu = eliminate();
            long all = b.length(-1);
            long most = all == 0 ? 1 : Math.ceilDiv(all, Math.ceilDiv(all * dtype.sizeBytes(), MAX_SIDES_BYTES));
            for (long first = 0; first < all; first += most) {
                long sides = Math.min(most, all - first);
                Cost cost = looped(
                        updates(2.0 * (double) (rows * sides))
                                .plus(steps(
                                        16 + 8 * slots() + (double) (sides * words) * (4 + slots()),
                                        6 + 5 * (double) sides)),
                        (double) rows / 2);
                String rowsOfB = KernelName.instance("Rows", dtype, rows, sides, group);
                Value x = code.variable(
                        2 * slots() * (int) sides * words,
                        cost,
                        "$.solve(${{$}}) /* $ */",
                        lu.factors(),
                        rowsOfB,
                        entries(b, first, sides),
                        lu.memory());
                putMatrix(0, x, first, sides);
            }
            return code.let(1, Cost.ONE, "$.status()", lu.factors());
        }

        private Value determinant(boolean asLogarithm) {
            Lu lu = eliminate();
            Cost cost = Cost.of(30.0 * (slots() + Integer.numberOfTrailingZeros(group)), DType.FLOAT64);
            Value determinant = code.let(6, cost, "$.determinant() /* $ */", lu.factors(), lu.memory());
            putScalar(0, code.let(words, Cost.of(20), asLogarithm ? "$.sign()" : "$.value()", determinant));
            if (asLogarithm) {
                putScalar(1, code.let(words, Cost.of(60, DType.FLOAT64), "$.logarithm()", determinant));
            }
            return Value.literal("ItemStatus{STATUS_OK}");
        }

        private Lu eliminate() {
            Lu lu = eliminations.get(a);
            if (lu == null) {
                List<Value> entries = entries(a, 0, columns);
                Value lines = claimForWarps(DType.FLOAT32, 2 * rows);
                int piece = Memory.alignmentOf(0, dtype);
                long room = (Math.ceilDiv(rows * rows, piece) + Math.ceilDiv(rows, piece)) * piece;
                Value spare = claimForWarps(dtype, room);
                int perLoop = SharedConstant.LU_STEPS_PER_LOOP.value();
                double entriesShared = (double) (rows * (rows + (isLooped() ? perLoop : 1))) / 2;
                Cost sharing = new Cost(slots() + 1, 0, 0, slots() + 2, 0).times(1.0 / piece);
                Cost cost = (isLooped()
                                ? Cost.ofProduct(dtype)
                                        .times(slots())
                                        .plus(sharing)
                                        .times(entriesShared)
                                : updates(entriesShared))
                        .plus(Cost.ofShuffles(Integer.numberOfTrailingZeros(group))
                                .times((double) rows))
                        .plus(steps(20 + slots() * (12 + 4 * words), 8));
                Value working = code.variable(
                        (slots() + (isLooped() ? 1 : 0)) * (int) columns * words + slots() * (words + 2),
                        looped(cost, perLoop).plus(Cost.of(2.0 * slots() * (double) columns * words)),
                        "$({{$}}, $ + ($), $ + ($))",
                        KernelName.instance("Lu", dtype, rows, group),
                        entries,
                        lines,
                        context.team().warp().times(2 * rows),
                        spare,
                        context.team().warp().times(room));
                lu = isLooped()
                        ? new Lu(own(working, slots() * (words + 2) + 4), List.of(lines, spare))
                        : new Lu(working, List.of(lines));
                eliminations.put(a, lu);
            }
            return lu;
        }

        /** So many elements for each of the team's warps. */
        private Value claimForWarps(DType elements, long count) {
            long all = count * context.mapping().parts();
            int piece = Memory.alignmentOf(count, elements);
            return context.shared().claim(new SharedMemory.Form(elements, all, piece, all, 0)).pointer;
        }

        private Value tiny(String type, Object... arguments) {
            double rotations = (double) (SWEEPS * columns * columns) / 2;
            Cost each = Cost.of(50, dtype).plus(Cost.ofProduct(dtype).times(8.0 * (double) (rows + columns)));
            long side = Math.max(rows, columns);
            return construct(
                    2 * (int) (side * side) * words, each.times(rotations).inLoops(SWEEPS), type, arguments);
        }

        private Value construct(int registers, Cost cost, String type, Object... arguments) {
            return code.variable(
                    registers,
                    cost,
                    "$<$, $>(${{$}})",
                    type,
                    KernelName.spell(dtype),
                    List.of(arguments),
                    KernelName.instance("Rows", dtype, rows, columns, group),
                    entries(a, 0, columns));
        }

        /** Takes the outputs from these fields, and returns the status. */
        private Value unpack(Value all, String... fields) {
            for (int output = 0; output < fields.length; output++) {
                TensorType type = types.get(output);
                if (type.shape().elementCount() > 0) {
                    putMatrix(output, all.part(fields[output]), 0, type.shape().length(-1));
                }
            }
            return own(all.part(".status"), 1);
        }

        /** This thread's entries of some columns. */
        private List<Value> entries(Node matrix, long first, long count) {
            elements.prepare(matrix, MAX_WRITTEN_OUT);
            List<Value> entries = new ArrayList<>();
            for (Position row : rowsOf(matrix.length(-2))) {
                for (long column = first; column < first + count; column++) {
                    Value entry = elements.of(matrix, at(matrix.rank(), row.at().getFirst(), Index.of(column)));
                    Value guard = row.guard();
                    entries.add(
                            guard == null
                                    ? entry
                                    : code.let(
                                            words,
                                            Cost.of(words),
                                            "$ ? $ : ${}",
                                            guard,
                                            entry,
                                            KernelName.spell(dtype)));
                }
            }
            return entries;
        }

        /** A vector is a matrix of one row. */
        private void putMatrix(int output, Value matrix, long first, long count) {
            TensorType type = types.get(output);
            int rank = type.shape().rank();
            boolean isVector = rank < a.rank() && !(node.op() instanceof Decomposition.Solve);
            List<Position> ownRows = rowsOf(isVector ? 1 : type.shape().length(-2));
            for (int slot = 0; slot < ownRows.size(); slot++) {
                Position row = ownRows.get(slot);
                for (int column = 0; column < count; column++) {
                    Value entry = own(matrix.part(".at[" + slot + "][" + column + "]"), Value.wordsOf(type.dtype()));
                    List<Index> at = at(rank, row.at().getFirst(), Index.of(first + column));
                    Position position = new Position(
                            at, code.both(row.guard(), context.team().isInFirst(group)));
                    if (row.guard() == null) {
                        outputs.get(output).put(position, entry);
                    } else {
                        outputs.get(output).putOwn(position, entry);
                    }
                }
            }
        }

        private void putScalar(int output, Value value) {
            List<Index> at = Collections.nCopies(types.get(output).shape().rank(), Index.ZERO);
            outputs.get(output).put(new Position(at, context.team().isLeader()), value);
        }

        /** A variable of its own, so that the rest of the whole does not count as needed for as long. */
        private Value own(Value part, int size) {
            return code.let(size, Cost.NONE, "$", part);
        }

        private List<Position> rowsOf(long count) {
            return context.team().rowsOf(count, group);
        }

        private int slots() {
            return (int) Math.ceilDiv(rows, group);
        }

        /** So many times, an entry of one row reaches all the threads, which take multiples of it from theirs. */
        private Cost updates(double count) {
            return Cost.ofProduct(dtype)
                    .times(slots())
                    .plus(Cost.of((slots() - 1.0) * words))
                    .plus(Cost.ofShuffles(group > 1 ? words : 0))
                    .times(count);
        }

        /** For each row: so many plain instructions, and products. Each step waits for the one before. */
        private Cost steps(double plain, double products) {
            return Cost.of(plain).plus(Cost.ofProduct(dtype).times(products)).times((double) rows);
        }

        private boolean isLooped() {
            return rows > SharedConstant.LU_MAX_UNROLLED_ORDER.value();
        }

        private Cost looped(Cost cost, double trips) {
            return isLooped() ? cost.inLoops(trips) : cost;
        }
    }

    /** The position in the one matrix of an item. */
    private static List<Index> at(int rank, Index row, Index column) {
        List<Index> at = new ArrayList<>(Collections.nCopies(rank, Index.ZERO));
        at.set(rank - 1, column);
        if (rank > 1) {
            at.set(rank - 2, row);
        }
        return at;
    }
}
