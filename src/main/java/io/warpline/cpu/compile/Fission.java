package io.warpline.cpu.compile;

import static java.util.Objects.requireNonNull;

import io.warpline.cpu.function.Vectorises;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Cuts a formula's calls into loops, and gives a register to each scalar that passes between them. One loop would do, but the JVM
 * vectorises only short loops, and none that has a branch.
 */
final class Fission {
    /** HotSpot unrolls a loop of up to 60 nodes, and must unroll one to vectorise it. Its counter takes the rest. */
    private static final int MAX_VECTOR_OPERATIONS = 46;

    private static final int OPERATIONS_PER_ACCESS = 3;

    /** Work that is not worth a loop of its own, and so may run beside a function that does not vectorise. */
    private static final int MAX_SCALAR_OPERATIONS = 16;

    private static final int OPERATIONS_PER_SCALAR_CALL = 2;

    private static final int NEVER = -1;

    private final List<Scalar> scalars;
    private final List<Integer> results;

    /** For each scalar, the last call that reads it. */
    private final int[] lastReader;

    private final List<Input> inputs = new ArrayList<>();
    private final List<Class<?>> types = new ArrayList<>();
    private final Map<Integer, Integer> registers = new HashMap<>();
    private final List<Integer> free = new ArrayList<>();

    private Fission(List<Scalar> scalars, List<Integer> results) {
        this.scalars = scalars;
        this.results = results;
        this.lastReader = new int[scalars.size()];
        Arrays.fill(lastReader, NEVER);
        results.forEach(result -> lastReader[result] = Integer.MAX_VALUE);
        for (int scalar = scalars.size() - 1; scalar >= 0; scalar--) {
            if (lastReader[scalar] != NEVER && scalars.get(scalar) instanceof Scalar.Call call) {
                for (int argument : call.arguments()) {
                    lastReader[argument] = Math.max(lastReader[argument], scalar);
                }
            }
        }
    }

    static Kernel kernelOf(List<Scalar> scalars, List<Integer> results) {
        return new Fission(scalars, results).cut();
    }

    private Kernel cut() {
        Map<Integer, List<Integer>> groups = new LinkedHashMap<>();
        for (int scalar = 0; scalar < scalars.size(); scalar++) {
            if (lastReader[scalar] == NEVER) {
                continue;
            }
            switch (scalars.get(scalar)) {
                case Scalar.Given(Input input) -> {
                    inputs.add(input);
                    assignRegister(scalar);
                }
                case Scalar.Call call ->
                    groups.computeIfAbsent(call.group(), _ -> new ArrayList<>()).add(scalar);
            }
        }
        List<Kernel.LoopCall> calls = new ArrayList<>();
        List<Integer> loop = List.of();
        for (List<Integer> group : groups.values()) {
            List<Integer> longer = Stream.concat(loop.stream(), group.stream()).toList();
            if (loop.isEmpty() || fits(longer)) {
                loop = longer;
            } else {
                calls.add(callOf(loop));
                loop = group;
            }
        }
        if (!loop.isEmpty()) {
            calls.add(callOf(loop));
        }
        return new Kernel(
                inputs, types, calls, results.stream().map(this::registerOf).toList());
    }

    private boolean fits(List<Integer> loop) {
        int operations = 0;
        boolean vectorises = true;
        for (int scalar : loop) {
            if (!callAt(scalar).isUniform()) {
                Vectorises mark = callAt(scalar).function().getAnnotation(Vectorises.class);
                vectorises &= mark != null;
                operations += mark == null ? OPERATIONS_PER_SCALAR_CALL : mark.value();
            }
        }
        if (!vectorises) {
            return operations <= MAX_SCALAR_OPERATIONS;
        }
        long accesses = writesOf(loop).size()
                + readsOf(loop).stream().filter(read -> !isUniformInput(read)).count();
        return operations + OPERATIONS_PER_ACCESS * accesses <= MAX_VECTOR_OPERATIONS;
    }

    /** A loop stores only after it has read, so it may write to a register that it is the last to read. */
    private Kernel.LoopCall callOf(List<Integer> loop) {
        List<Integer> reads = readsOf(loop);
        List<Integer> writes = writesOf(loop);
        List<Integer> values = Stream.concat(reads.stream(), loop.stream()).toList();
        reads.stream()
                .filter(read -> lastReader[read] <= loop.getLast() && registerOf(read) >= inputs.size())
                .forEach(read -> free.add(registerOf(read)));
        writes.forEach(this::assignRegister);
        LoopCode code = new LoopCode(
                reads.stream()
                        .map(read -> new LoopCode.Read(scalars.get(read).type(), isUniformInput(read)))
                        .toList(),
                loop.stream()
                        .map(this::callAt)
                        .map(call -> new LoopCode.Call(
                                call.function(),
                                call.arguments().stream().map(values::indexOf).toList()))
                        .toList(),
                writes.stream().map(values::indexOf).toList());
        return new Kernel.LoopCall(
                Generator.loopOf(code),
                Stream.concat(reads.stream(), writes.stream())
                        .mapToInt(this::registerOf)
                        .toArray());
    }

    private List<Integer> readsOf(List<Integer> loop) {
        return loop.stream()
                .flatMap(scalar -> callAt(scalar).arguments().stream())
                .filter(argument -> argument < loop.getFirst() || scalars.get(argument) instanceof Scalar.Given)
                .distinct()
                .toList();
    }

    private List<Integer> writesOf(List<Integer> loop) {
        return loop.stream()
                .filter(scalar -> lastReader[scalar] > loop.getLast())
                .toList();
    }

    private void assignRegister(int scalar) {
        Class<?> type = scalars.get(scalar).type();
        int spare = IntStream.range(0, free.size())
                .filter(index -> types.get(free.get(index)) == type)
                .findFirst()
                .orElse(NEVER);
        if (spare == NEVER) {
            types.add(type);
        }
        registers.put(scalar, spare == NEVER ? types.size() - 1 : free.remove(/* index */ spare));
    }

    private int registerOf(int scalar) {
        return requireNonNull(registers.get(scalar));
    }

    private boolean isUniformInput(int scalar) {
        return scalars.get(scalar) instanceof Scalar.Given given && given.isUniform();
    }

    private Scalar.Call callAt(int scalar) {
        return (Scalar.Call) scalars.get(scalar);
    }
}
