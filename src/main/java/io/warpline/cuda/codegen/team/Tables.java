package io.warpline.cuda.codegen.team;

import io.warpline.cuda.codegen.code.Index;
import io.warpline.cuda.codegen.code.Value;
import io.warpline.cuda.compile.KernelName;
import io.warpline.tensor.DType;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Predicate;
import org.apache.commons.numbers.complex.Complex;

/** The twiddles of a kernel's transforms, which are part of its code. */
public final class Tables {
    /**
     * Entry {@code row * columns + column} is {@code scale} times e to the power of -2 pi i {@code (start + (row + 1) * step * column) /
     * period}.
     */
    public record Table(DType dtype, long rows, long columns, long start, long step, long period, double scale) {}

    private final Context context;
    private final Map<Table, Memory> tables = new LinkedHashMap<>();

    public Tables(Context context) {
        this.context = context;
    }

    public Value load(Table table, long row, Index column) {
        Value name = Value.literal("twiddles" + tables.size());
        return tables.computeIfAbsent(
                        table,
                        _ -> new Memory(
                                context.code(),
                                name,
                                new Memory.Layout(table.dtype(), 1, _ -> 0, offset -> offset),
                                Memory.Kind.COMMON))
                .load(column.plus(row * table.columns()));
    }

    /** Those that are needed. */
    public String define(Predicate<Value> isNeeded) {
        StringBuilder text = new StringBuilder();
        tables.forEach((table, memory) -> {
            if (isNeeded.test(memory.pointer)) {
                text.append("__device__ const %s %s[] = {%s};\n"
                        .formatted(KernelName.spell(table.dtype()), memory.pointer, entriesOf(table)));
            }
        });
        return text.toString();
    }

    private static String entriesOf(Table table) {
        StringJoiner entries = new StringJoiner(",");
        boolean isSingle = table.dtype() == DType.COMPLEX64;
        for (long row = 0; row < table.rows(); row++) {
            for (long column = 0; column < table.columns(); column++) {
                Complex entry = root(table.start() + (row + 1) * table.step() * column, table.period())
                        .multiply(table.scale());
                entries.add(
                        isSingle
                                ? "{" + (float) entry.real() + "f," + (float) entry.imag() + "f}"
                                : "{" + entry.real() + "," + entry.imag() + "}");
            }
        }
        return entries.toString();
    }

    /** From the nearest quarter turn, so that the angle keeps its digits and zeros are exact. */
    private static Complex root(long turns, long period) {
        long quarters = Math.floorDiv(8 * turns + period, 2 * period);
        double angle = -Math.PI / 2 * (double) (4 * turns - quarters * period) / (double) period;
        Complex root = Complex.ofCartesian(StrictMath.cos(angle), StrictMath.sin(angle));
        for (int quarter = 0; quarter < Math.floorMod(quarters, 4); quarter++) {
            root = root.multiplyImaginary(-1);
        }
        return root;
    }
}
