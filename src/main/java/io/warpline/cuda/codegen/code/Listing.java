package io.warpline.cuda.codegen.code;

import static java.util.Objects.requireNonNull;

import io.warpline.cuda.codegen.code.Scope.Statement;
import io.warpline.cuda.driver.KernelCall;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finished code: the statements that a result depends on, what they cost, and where their arrays lie in shared memory. */
public final class Listing {
    /** The lines from which and to which a value is needed. */
    private static final class Life {
        final int first;
        int last;

        Life(int line) {
            first = line;
            last = line;
        }
    }

    private final Set<Value> needed = new HashSet<>();
    private final Set<Statement> kept = Collections.newSetFromMap(new IdentityHashMap<>());
    private final List<String> lines = new ArrayList<>();
    private final Map<Value, Life> lives = new LinkedHashMap<>();
    private final Map<Value, Integer> starts = new LinkedHashMap<>();
    private Cost perItem = Cost.NONE;
    private Cost once = Cost.NONE;
    private double instructions;
    private int sharedBytes;

    /** With {@code folds}, the outermost statements are counted apart, as they run once for many items. */
    public Listing(Scope kernel, boolean folds) {
        keep(kernel);
        list(kernel, folds);
        layOut();
    }

    public boolean needs(Value value) {
        return needed.contains(value);
    }

    public Cost perItem() {
        return perItem;
    }

    public Cost once() {
        return once;
    }

    /** In the code, however often each runs. */
    public double instructions() {
        return instructions;
    }

    public int sharedBytes() {
        return sharedBytes;
    }

    /** The most words that are needed at one time. */
    public int registers() {
        int[] changes = new int[lines.size() + 1];
        lives.forEach((value, life) -> {
            changes[life.first] += value.words;
            changes[life.last] -= value.words;
        });
        int most = 0;
        for (int line = 0, held = 0; line < lines.size(); line++) {
            held += changes[line];
            most = Math.max(most, held);
        }
        return most;
    }

    public String text() {
        StringBuilder text = new StringBuilder();
        starts.forEach((array, start) -> text.append("constexpr int " + array + "_start = " + start + ";\n"));
        lines.forEach(line -> text.append(line).append('\n'));
        return text.toString();
    }

    private boolean keep(Scope scope) {
        boolean any = false;
        for (Statement statement : scope.statements.reversed()) {
            Scope body = statement.body();
            if (body == null ? statement.defines() == null || needed.contains(statement.defines()) : keep(body)) {
                kept.add(statement);
                needed.addAll(statement.uses());
                any = true;
            }
        }
        return any;
    }

    private void list(Scope scope, boolean isOnce) {
        for (Statement statement :
                EarlyLoads.of(scope.statements.stream().filter(kept::contains).toList())) {
            int line = lines.size();
            lines.add(statement.text());
            statement.uses().forEach(value -> lives.computeIfAbsent(value, _ -> new Life(line)).last = line);
            if (statement.defines() != null) {
                lives.computeIfAbsent(statement.defines(), _ -> new Life(line)).last = line;
            }
            instructions += statement.cost().size();
            if (isOnce) {
                once = once.plus(statement.cost());
            } else {
                perItem = perItem.plus(statement.cost().times(scope.runs));
            }
            if (statement.body() != null) {
                list(statement.body(), false);
                // What a loop reads from outside, its next trip reads again.
                lives.values().stream()
                        .filter(life -> life.first <= line && life.last > line)
                        .forEach(life -> life.last = lines.size());
                lines.add("}");
            }
        }
    }

    /** Largest first, each array goes to the lowest place that is free for all its life. */
    private void layOut() {
        for (Value array : lives.keySet().stream()
                .filter(value -> value.sharedBytes > 0)
                .sorted(Comparator.comparingInt(value -> -value.sharedBytes))
                .toList()) {
            Life life = requireNonNull(lives.get(array));
            int start = 0;
            for (Map.Entry<Value, Integer> other : starts.entrySet().stream()
                    .sorted(Map.Entry.comparingByValue())
                    .toList()) {
                Life theirs = requireNonNull(lives.get(other.getKey()));
                if (theirs.first <= life.last
                        && life.first <= theirs.last
                        && other.getValue() < start + sizeOf(array)) {
                    start = Math.max(start, other.getValue() + sizeOf(other.getKey()));
                }
            }
            starts.put(array, start);
            sharedBytes = Math.max(sharedBytes, start + sizeOf(array));
        }
    }

    private static int sizeOf(Value array) {
        return Math.ceilDiv(array.sharedBytes, KernelCall.PACK_BYTES) * KernelCall.PACK_BYTES;
    }
}
