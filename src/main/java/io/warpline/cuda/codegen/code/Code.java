package io.warpline.cuda.codegen.code;

import io.warpline.cuda.codegen.code.Scope.Role;
import io.warpline.cuda.codegen.code.Scope.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Collects a kernel's statements. An expression that has been written before is not written again, which is how elements stay in
 * registers from one use to the next.
 *
 * <p>In a format, each {@code $} stands for the next argument. A list stands for its elements, with commas between. A loop joins its
 * parent only when it is complete, so what is added to an outer scope meanwhile comes before it.
 */
public final class Code {
    /** Bounds the time to write a kernel and to compile it. */
    private static final int MAX_STATEMENTS = 12_000;

    private static final int MAX_ELEMENTS = 4 * MAX_STATEMENTS;

    public final Scope kernel = new Scope(null, 1);

    /** The scope of one item's work: the kernel, or its loop over a folded axis. */
    private Scope item = kernel;

    private Scope current = kernel;
    private int names;
    private int statements;
    private long visited;
    private int barriers;
    private boolean hasLoops;

    public Scope item() {
        return item;
    }

    public Scope current() {
        return current;
    }

    /** How many have been written. The compiler keeps nothing of shared memory in registers across one. */
    public int barriers() {
        return barriers;
    }

    public boolean hasLoops() {
        return hasLoops;
    }

    public void countBarrier() {
        barriers++;
    }

    public <T> T within(Scope scope, Supplier<T> work) {
        Scope before = current;
        current = scope;
        T result = work.get();
        current = before;
        return result;
    }

    /** The value of an expression without side effects. */
    public Value let(int words, Cost cost, String format, Object... arguments) {
        return let(Role.PLAIN, words, cost, format, arguments);
    }

    public Value let(Role role, int words, Cost cost, String format, Object... arguments) {
        List<Value> uses = new ArrayList<>();
        String text = spell(format, arguments, uses);
        for (Scope scope = current; scope != null; scope = scope.parent) {
            Value known = scope.known.get(text);
            if (known != null) {
                return known;
            }
        }
        Value value = name(words, 0);
        current.known.put(text, value);
        add(current, new Statement("auto " + value + " = " + text + ";", value, uses, cost, role, null));
        return value;
    }

    /** A new variable each time. */
    public Value variable(int words, Cost cost, String format, Object... arguments) {
        Value value = name(words, 0);
        update(current, value, cost, "auto $ = " + format, prepend(value, arguments));
        return value;
    }

    public Value name(int words, int sharedBytes) {
        return new Value("v" + names++, words, sharedBytes, null);
    }

    /** A statement that changes a variable or the memory that it points to or, without one, a result of the kernel. */
    public void update(Scope scope, @Nullable Value target, Cost cost, String format, Object... arguments) {
        List<Value> uses = new ArrayList<>();
        Role role = format.contains("Team::") ? Role.BARRIER : Role.PLAIN;
        add(scope, new Statement(spell(format, arguments, uses) + ";", target, uses, cost, role, null));
    }

    /** The same, if a guard holds. */
    public void update(
            Scope scope, @Nullable Value target, @Nullable Value guard, Cost cost, String format, Object... rest) {
        if (guard == null) {
            update(scope, target, cost, format, rest);
        } else {
            update(scope, target, cost, "if ($) " + format, prepend(guard, rest));
        }
    }

    /** Null stands for true. */
    @Nullable
    public Value both(@Nullable Value first, @Nullable Value second) {
        return first == null ? second : second == null ? first : let(0, Cost.NONE, "$ && $", first, second);
    }

    /** A loop that is not unrolled. Its body gets the counter. */
    public void loop(long trips, Consumer<Value> body) {
        hasLoops = true;
        Value counter = name(1, 0);
        Scope loop = new Scope(current, (double) trips);
        update(loop, counter, Cost.of(2), "keep_loads_here()");
        fill(loop, () -> body.accept(counter));
        close(loop, counter, 1, trips);
    }

    /** The loop over a folded axis, whose body is then the scope of an item. Costs are counted for one trip. */
    public Scope foldingLoop(Runnable body) {
        Scope loop = new Scope(kernel, 1);
        item = loop;
        fill(loop, body);
        item = kernel;
        return loop;
    }

    /** Adds a loop to its parent. */
    public void close(Scope loop, Value counter, int unrolled, Object trips) {
        List<Value> uses = new ArrayList<>();
        String head = spell(
                "#pragma unroll $\nfor (int $ = 0; $ < $; $++) {",
                new Object[] {unrolled, counter, counter, trips, counter},
                uses);
        add(current, new Statement(head, counter, uses, Cost.NONE, Role.BARRIER, loop));
    }

    /** For so many elements, which may turn out to need no statement. */
    public void requireRoomFor(long elements) {
        visited += elements;
        if (visited > MAX_ELEMENTS) {
            throw new DoesNotFit();
        }
    }

    private void fill(Scope scope, Runnable body) {
        within(scope, () -> {
            body.run();
            return scope;
        });
    }

    private void add(Scope scope, Statement statement) {
        if (++statements > MAX_STATEMENTS) {
            throw new DoesNotFit();
        }
        scope.statements.add(statement);
    }

    private static Object[] prepend(Object first, Object[] rest) {
        Object[] all = new Object[rest.length + 1];
        all[0] = first;
        System.arraycopy(rest, 0, all, 1, rest.length);
        return all;
    }

    private static String spell(String format, Object[] arguments, List<Value> uses) {
        StringBuilder text = new StringBuilder();
        int done = 0;
        for (Object argument : arguments) {
            int mark = format.indexOf('$', done);
            append(text.append(format, done, mark), argument, uses);
            done = mark + 1;
        }
        return text.append(format, done, format.length()).toString();
    }

    private static void append(StringBuilder text, Object argument, List<Value> uses) {
        switch (argument) {
            case List<?> list -> {
                for (int place = 0; place < list.size(); place++) {
                    append(text.append(place == 0 ? "" : ", "), list.get(place), uses);
                }
                return;
            }
            case Value value -> uses.add(value.variable());
            case Index index -> index.variables().forEach(variable -> uses.add(variable.value()));
            default -> {}
        }
        text.append(argument);
    }
}
