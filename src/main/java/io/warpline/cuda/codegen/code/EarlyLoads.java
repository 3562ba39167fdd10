package io.warpline.cuda.codegen.code;

import static java.util.Objects.requireNonNull;

import io.warpline.cuda.codegen.code.Scope.Role;
import io.warpline.cuda.codegen.code.Scope.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Moves loads from global memory up into batches, so that they wait for the memory together. The compiler moves no load across a branch,
 * and every division and root has one.
 */
final class EarlyLoads {
    /** The registers that a batch may fill. */
    private static final int MAX_WORDS = 32;

    private final List<Statement> done = new ArrayList<>();

    /** What has come since the batch began, in order, and by what it defines. */
    private final List<Statement> later = new ArrayList<>();

    private final Map<Value, Statement> definitions = new HashMap<>();
    private int words;

    private EarlyLoads() {}

    static List<Statement> of(List<Statement> statements) {
        EarlyLoads loads = new EarlyLoads();
        statements.forEach(loads::add);
        loads.endBatch();
        return loads.done;
    }

    private void add(Statement statement) {
        if (statement.role() == Role.LOAD) {
            int more = requireNonNull(statement.defines()).words;
            if (words == 0 || words + more > MAX_WORDS || !canMove(statement)) {
                endBatch();
            }
            move(statement);
            words += more;
            return;
        }
        later.add(statement);
        if (statement.defines() != null) {
            definitions.put(statement.defines(), statement);
        }
        if (statement.role() == Role.BARRIER) {
            endBatch();
        }
    }

    private boolean canMove(Statement statement) {
        return statement.uses().stream()
                .map(definitions::get)
                .filter(Objects::nonNull)
                .allMatch(needed -> needed.role() == Role.ADDRESS && canMove(needed));
    }

    private void move(Statement statement) {
        for (Value value : statement.uses()) {
            Statement needed = definitions.remove(value);
            if (needed != null) {
                later.remove(needed);
                move(needed);
            }
        }
        done.add(statement);
    }

    private void endBatch() {
        done.addAll(later);
        later.clear();
        definitions.clear();
        words = 0;
    }
}
