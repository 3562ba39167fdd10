package io.warpline.plan;

import static java.util.Objects.requireNonNull;

import io.warpline.tensor.DType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;

/**
 * An expression with its views and its constants numbered, as a kernel takes them. The numbering follows the tree and
 * not the constants' values, so new shapes and parameters need no new kernel.
 */
public final class Formula {
    /** What fits in a kernel's parameters. */
    public static final int MAX_OPERANDS = 7;

    public static final int MAX_CONSTANTS = 16;

    public record Size(int operands, int constants, int nodes) {}

    private final Expression root;
    private final List<View> operands = new ArrayList<>();
    private final List<Double> constants = new ArrayList<>();
    private final List<View> operandsView = Collections.unmodifiableList(operands);
    private final List<Double> constantsView = Collections.unmodifiableList(constants);
    private final IdentityHashMap<Expression, Integer> firstConstants = new IdentityHashMap<>();

    private int nodeCount;

    public Formula(Expression root) {
        this(List.of(root));
        if (operands.size() > MAX_OPERANDS || constants.size() > MAX_CONSTANTS) {
            throw new IllegalArgumentException("Too large for one step: " + root);
        }
    }

    private Formula(List<Expression> roots) {
        this.root = roots.getFirst();
        roots.forEach(this::visit);
    }

    /** What a formula that has all these expressions would need at least. */
    public static Size sizeOf(List<Expression> expressions) {
        Formula all = new Formula(expressions);
        return new Size(all.operands.size(), all.constants.size(), all.nodeCount);
    }

    public Expression root() {
        return root;
    }

    /** Each reads only earlier ones, and the last is the result. */
    public List<Term> terms() {
        Map<Term, Integer> places = new LinkedHashMap<>();
        placeOf(root, places);
        return List.copyOf(places.keySet());
    }

    public DType dtype() {
        return root.dtype();
    }

    private int placeOf(Expression node, Map<Term, Integer> places) {
        Term term = switch (node) {
            case View view -> new Term.Load(view.dtype(), operands.indexOf(view));
            case Expression.Position position -> new Term.Position(operands.indexOf(position.offsets()));
            case Expression.Constant constant -> new Term.Constant(constant.dtype(), constantOf(node));
            case Expression.Lookup lookup ->
                new Term.Lookup(
                        lookup.dtype(),
                        operands.indexOf(lookup.start()),
                        constantOf(node),
                        placeOf(lookup.index(), places));
            case Expression.Apply apply ->
                new Term.Apply(
                        apply.dtype(),
                        apply.operator(),
                        apply.arguments().stream()
                                .map(argument -> placeOf(argument, places))
                                .toList());
        };
        return places.computeIfAbsent(term, _ -> places.size());
    }

    public List<View> operands() {
        return operandsView;
    }

    public List<Double> constants() {
        return constantsView;
    }

    /** Where a constant's value lies among the constants, or a lookup's length, which its stride follows. */
    public int constantOf(Expression node) {
        return requireNonNull(firstConstants.get(node));
    }

    private void visit(Expression node) {
        nodeCount++;
        switch (node) {
            case View view -> addOperand(view);
            case Expression.Position position -> addOperand(position.offsets());
            case Expression.Constant constant -> addConstants(node, constant.value());
            case Expression.Apply apply -> apply.arguments().forEach(this::visit);
            case Expression.Lookup lookup -> {
                addOperand(lookup.start());
                addConstants(node, (double) lookup.along().length(), (double)
                        lookup.along().stride());
                visit(lookup.index());
            }
        }
    }

    private void addOperand(View view) {
        if (!operands.contains(view)) {
            operands.add(view);
        }
    }

    private void addConstants(Expression node, double... values) {
        if (firstConstants.putIfAbsent(node, constants.size()) == null) {
            DoubleStream.of(values).forEach(constants::add);
        }
    }
}
