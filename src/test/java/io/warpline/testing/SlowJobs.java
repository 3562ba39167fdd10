package io.warpline.testing;

/** Job documents that are short, and keep the CPU back end busy. */
public final class SlowJobs {
    /** It takes minutes. */
    public static final byte[] ENDLESS = ofSize(5000);

    private SlowJobs() {}

    public static byte[] ofSize(int size) {
        return ofSize(size, 0);
    }

    /** Thirty products of square matrices. */
    public static byte[] ofSize(int size, int answer) {
        return Bodies.json("""
        {'inputs': {'x': [0]}, 'steps': [{'id': 'long', 'op': 'hfft', 'inputs': {'x': 'x'}, 'params': {'n': %d}},
          {'id': 'square', 'op': 'outer', 'inputs': {'a': 'long', 'b': 'long'}},
          {'id': 'power', 'op': 'matrix_power', 'inputs': {'a': 'square'}, 'params': {'n': 1073741824}},
          {'id': 'total', 'op': 'sum', 'inputs': {'x': 'power'}},
          {'id': 'answer', 'op': 'add', 'inputs': {'a': 'total', 'b': %d}}]}""".formatted(size, answer));
    }
}
