package io.warpline.cpu.compile;

import java.lang.reflect.Method;
import java.util.List;

/**
 * What one generated loop does at each position: it reads registers, makes calls, and writes registers. Its values are numbered in
 * that order. Equal codes share a class, whichever formulas they come from.
 *
 * @param writes the values that it stores. Their registers follow those that it reads.
 */
record LoopCode(List<Read> reads, List<Call> calls, List<Integer> writes) {
    /** A uniform register is read once, before the loop. */
    record Read(Class<?> type, boolean isUniform) {}

    record Call(Method function, List<Integer> arguments) {}

    Class<?> typeOf(int value) {
        return value < reads.size()
                ? reads.get(value).type()
                : calls.get(value - reads.size()).function().getReturnType();
    }
}
