package io.warpline.cpu.compile;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.warpline.plan.Term;
import io.warpline.tensor.DType;
import java.lang.reflect.Array;
import java.util.List;

/**
 * A formula as generated loops over registers. A register is a heap array with an element for each position of a strip. The caller
 * fills the first registers with the {@link #inputs}, which the loops never overwrite. A kernel is immutable, and holds no constant's
 * value and no shape, so equal formulas share one.
 */
public final class Kernel {
    private static final int MAX_CACHED_TERMS = 1 << 16;

    /** Without terms, the kernel's input is numbers of the {@code source} dtype. */
    private record Key(List<Term> terms, DType source, DType target, boolean encodes) {}

    private static final Cache<Key, Kernel> KERNELS = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(MAX_CACHED_TERMS)
            .<Key, Kernel>weigher((key, _) -> 16 + key.terms().size())
            .build();

    @SuppressWarnings("ArrayRecordComponent") // Generated code reads it, and calls are never compared.
    record LoopCall(GeneratedLoop loop, int[] places) {}

    private final List<Input> inputs;
    private final List<Class<?>> types;
    private final LoopCall[] calls;
    private final List<Integer> results;

    Kernel(List<Input> inputs, List<Class<?>> types, List<LoopCall> calls, List<Integer> results) {
        this.inputs = List.copyOf(inputs);
        this.types = List.copyOf(types);
        this.calls = calls.toArray(LoopCall[]::new);
        this.results = results;
    }

    /** Its results are the words that store the formula's value in {@code target}. */
    public static Kernel encoding(List<Term> terms, DType target) {
        return of(new Key(terms, terms.getLast().dtype(), target, true));
    }

    /** Its results are the parts of the formula's value in {@code target}. */
    public static Kernel computing(List<Term> terms, DType target) {
        return of(new Key(terms, terms.getLast().dtype(), target, false));
    }

    /** From {@link Input.Numbers} to the words that store them in {@code target}. */
    public static Kernel converting(DType source, DType target) {
        return of(new Key(List.of(), source, target, true));
    }

    private static Kernel of(Key key) {
        return KERNELS.get(key, Kernel::compile);
    }

    private static Kernel compile(Key key) {
        Lowering lowering = new Lowering(key.terms());
        Lowering.Typed value =
                lowering.cast(key.terms().isEmpty() ? lowering.numbers(key.source()) : lowering.result(), key.target());
        return Fission.kernelOf(
                lowering.scalars(), lowering.atEachPosition(key.encodes() ? lowering.encode(value) : value.parts()));
    }

    public List<Input> inputs() {
        return inputs;
    }

    /** Registers for up to {@code length} positions. */
    public Object[] newRegisters(int length) {
        Object[] registers = new Object[types.size()];
        for (int register = 0; register < registers.length; register++) {
            boolean isUniform = register < inputs.size() && inputs.get(register).isUniform();
            registers[register] = Array.newInstance(types.get(register), isUniform ? 1 : length);
        }
        return registers;
    }

    /** The registers that hold the results after a run. They may be inputs, and so are not to be overwritten. */
    public Object[] resultsIn(Object[] registers) {
        Object[] found = new Object[results.size()];
        for (int part = 0; part < found.length; part++) {
            found[part] = registers[results.get(part)];
        }
        return found;
    }

    public void run(Object[] registers, int count) {
        for (LoopCall call : calls) {
            call.loop().run(registers, call.places(), count);
        }
    }

    /** About what one position takes on one core. */
    public double nanosPerPosition() {
        return 0.1 * inputs.size() + 0.25 * Math.max(1, calls.length);
    }
}
