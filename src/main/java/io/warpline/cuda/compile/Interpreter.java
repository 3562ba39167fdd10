package io.warpline.cuda.compile;

import io.warpline.plan.Formula;
import io.warpline.plan.Operator;
import io.warpline.plan.Term;
import io.warpline.tensor.DType;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The host's half of {@code interpreter.cuh}: the routines that every interpreting kernel has, and formulas as scripts that call them.
 * A routine is a kind of term in one set of dtypes, and its code is what {@link FormulaCode} writes for such a term.
 *
 * <p>The time to compile a function grows about as the square of its cases. So the interpreter's loop has only the routines of the
 * commonest dtypes, and the others lie in groups, each a function of its own.
 */
public final class Interpreter {
    /** The type that {@link #DEFINITIONS} defines. */
    public static final String ROUTINES = "Routines";

    /** A kernel picks among them by a dtype's place in {@link DType#ALL}. */
    public static final String DTYPES = oneOf(DType.ALL);

    private static final int MAX_SLOTS = SharedConstant.INTERPRETER_SLOTS.value();
    private static final int MAX_ARGUMENTS = 3;
    private static final int ROUTINES_PER_GROUP = 64;
    private static final Set<DType> COMMON_DTYPES = Set.of(DType.BOOL, DType.INT64, DType.FLOAT32, DType.FLOAT64);

    private static final String FUNCTION = """
                static __device__ %s(Line line, Slot* slots, const Bindings& bound, const int64* offsets) {
                    switch (%s) {
            %s        }
                }
            """;

    private static final String CALL = "(line, slots, bound, offsets)";

    /** @param term with 0 for its operand, its constant and its index, and with no other arguments */
    private record RoutineKey(Term term, List<DType> arguments) {
        static RoutineKey of(Term term, List<Term> formula) {
            Term blank = switch (term) {
                case Term.Load _ -> new Term.Load(term.dtype(), 0);
                case Term.Position _ -> new Term.Position(0);
                case Term.Constant _ -> new Term.Constant(term.dtype(), 0);
                case Term.Argument _ -> new Term.Argument(term.dtype(), 0, 0);
                case Term.Lookup _ -> new Term.Lookup(term.dtype(), 0, 0, 0);
                case Term.Apply apply -> new Term.Apply(term.dtype(), apply.operator(), List.of());
            };
            List<DType> arguments = new ArrayList<>(MAX_ARGUMENTS);
            term.arguments()
                    .forEach(argument -> arguments.add(formula.get(argument).dtype()));
            return new RoutineKey(blank, arguments);
        }

        boolean isCommon() {
            return COMMON_DTYPES.contains(term.dtype()) && COMMON_DTYPES.containsAll(arguments);
        }

        String code() {
            String slots = IntStream.range(0, arguments.size())
                    .mapToObj(place -> "slots[line.arguments[" + place + "]]."
                            + KernelName.instance("get", arguments.get(place)) + "()")
                    .collect(Collectors.joining(", "));
            return "slots[line.result].set("
                    + FormulaCode.spell(term, new FormulaCode.Places("line.operand", "line.constant", slots)) + ")";
        }
    }

    private static final Map<RoutineKey, Integer> NUMBERS = numberRoutines();

    public static final String DEFINITIONS = define();

    private Interpreter() {}

    /** A list of types, of which a kernel picks one when it runs. */
    public static String oneOf(List<?> types) {
        return KernelName.instance("OneOf", types.toArray());
    }

    /** The fields of a {@code Script}. Empty if too many terms are alive at once, or no routine computes one. */
    public static Optional<long[]> scriptOf(List<Term> terms, int operands, List<Formula.Side> sides) {
        int[] slots = slotsOf(terms, sides);
        ByteBuffer script = ByteBuffer.allocate((3 + terms.size() + sides.size()) * Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN);
        script.putLong(operands).putLong(terms.size()).putLong(sides.size());
        for (int place = 0; place < terms.size(); place++) {
            Term term = terms.get(place);
            List<Integer> arguments = term.arguments();
            Integer routine = NUMBERS.get(RoutineKey.of(term, terms));
            if (routine == null || slots[place] >= MAX_SLOTS) {
                return Optional.empty();
            }
            script.putShort(routine.shortValue()).put((byte) slots[place]);
            script.put((byte) FormulaCode.operandOf(term)).put((byte) FormulaCode.constantOf(term));
            for (int argument = 0; argument < MAX_ARGUMENTS; argument++) {
                script.put((byte) (argument < arguments.size() ? slots[arguments.get(argument)] : 0));
            }
        }
        for (Formula.Side side : sides) {
            script.putShort((short) terms.get(side.term()).dtype().sizeBytes())
                    .put((byte) slots[side.term()])
                    .put((byte) side.operand())
                    .putInt(0);
        }
        return Optional.of(MemorySegment.ofArray(script.array()).toArray(ValueLayout.JAVA_LONG_UNALIGNED));
    }

    /** Gives each term the lowest slot that is free once it has read its arguments. Few slots keep a thread within the cache. */
    private static int[] slotsOf(List<Term> terms, List<Formula.Side> sides) {
        int[] lastReader = new int[terms.size()];
        for (int place = 0; place < terms.size(); place++) {
            for (int argument : terms.get(place).arguments()) {
                lastReader[argument] = place;
            }
        }
        sides.forEach(side -> lastReader[side.term()] = terms.size());
        int[] slots = new int[terms.size()];
        BitSet taken = new BitSet();
        for (int place = 0; place < terms.size(); place++) {
            for (int argument : terms.get(place).arguments()) {
                taken.set(slots[argument], lastReader[argument] > place);
            }
            slots[place] = taken.nextClearBit(0);
            taken.set(slots[place]);
        }
        return slots;
    }

    private static String define() {
        StringBuilder common = new StringBuilder();
        Map<Integer, StringBuilder> groups = new TreeMap<>();
        NUMBERS.forEach((routine, number) -> {
            StringBuilder cases = routine.isCommon()
                    ? common
                    : groups.computeIfAbsent(number / ROUTINES_PER_GROUP, _ -> new StringBuilder());
            cases.append(caseOf("case " + number, routine.code()));
        });
        StringBuilder functions = new StringBuilder();
        StringBuilder calls = new StringBuilder();
        groups.forEach((group, cases) -> {
            functions.append(FUNCTION.formatted("__noinline__ void group" + group, "line.routine", cases));
            calls.append(caseOf("case " + group, "group" + group + CALL));
        });
        common.append(caseOf("default", "uncommon" + CALL));
        return "struct " + ROUTINES + " {\n" + functions
                + FUNCTION.formatted("__forceinline__ void uncommon", "line.routine / " + ROUTINES_PER_GROUP, calls)
                + FUNCTION.formatted("__forceinline__ void run", "line.routine", common) + "};\n";
    }

    private static String caseOf(String label, String statement) {
        return "        " + label + ": " + statement + "; break;\n";
    }

    private static Map<RoutineKey, Integer> numberRoutines() {
        List<RoutineKey> routines = new ArrayList<>(List.of(new RoutineKey(new Term.Position(0), List.of())));
        for (DType dtype : DType.ALL) {
            routines.add(new RoutineKey(new Term.Load(dtype, 0), List.of()));
            routines.add(new RoutineKey(new Term.Constant(dtype, 0), List.of()));
            routines.add(new RoutineKey(new Term.Argument(dtype, 0, 0), List.of()));
            routines.add(new RoutineKey(new Term.Lookup(dtype, 0, 0, 0), List.of(DType.INT64)));
        }
        for (Operator operator : Operator.values()) {
            for (Operator.Signature signature : operator.signatures()) {
                routines.add(
                        new RoutineKey(new Term.Apply(signature.result(), operator, List.of()), signature.arguments()));
            }
        }
        routines.sort(Comparator.comparing(routine -> !routine.isCommon()));
        Map<RoutineKey, Integer> numbers = new LinkedHashMap<>();
        routines.forEach(routine -> numbers.put(routine, numbers.size()));
        return numbers;
    }
}
