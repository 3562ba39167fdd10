package io.warpline.cpu.signal;

import io.warpline.cpu.runtime.Cores;
import io.warpline.cpu.runtime.Doubles;
import io.warpline.cpu.runtime.Loop;
import io.warpline.device.Frame;
import io.warpline.plan.Buffer;
import io.warpline.plan.Primitive;

/** {@link Primitive.Recursion}, one sample after another. Its items are samples. */
public final class Recursions implements Loop.Body {
    private static final int MAX_STRIP = 1024;

    private final Primitive.Recursion filter;
    private final int order;
    private final int parts;
    private final Doubles sections;
    private final Doubles source;
    private final Doubles starts;
    private final Doubles target;
    private final Doubles ends;
    private final double[] coefficients;
    private final double[] state;
    private final double[] strip;

    private Recursions(Primitive.Recursion filter, Frame frame) {
        this.filter = filter;
        this.order = filter.order();
        this.parts = Doubles.partsOf(filter.target().dtype());
        this.sections = new Doubles(frame, filter.sections());
        this.source = new Doubles(frame, filter.source());
        this.starts = new Doubles(frame, filter.starts());
        this.target = new Doubles(frame, filter.target());
        this.ends = new Doubles(frame, filter.ends());
        this.coefficients = new double[(int) filter.sections().elementCount() * parts];
        this.state = new double[filter.states() * parts];
        this.strip = new double[(int) Math.min(MAX_STRIP, filter.length()) * parts];
    }

    public static Loop over(Primitive.Recursion filter, Frame frame, Cores cores) {
        return cores.loopOverLines(
                filter.lines() * frame.jobs(),
                filter.length(),
                (double) filter.sections().elementCount(),
                () -> new Recursions(filter, frame));
    }

    @Override
    public void run(long from, long to) {
        long length = filter.length();
        for (long first = from; first < to; ) {
            long line = first / length;
            long end = Math.min(to, (line + 1) * length);
            int count = (int) Math.min(MAX_STRIP, end - first);
            long job = line / filter.lines();
            if (first == line * length) {
                sections.read(job * filter.sections().jobStride() * parts, coefficients, coefficients.length);
                starts.read(placeIn(filter.starts(), job, line * filter.states()), state, state.length);
            }
            source.read(placeIn(filter.source(), job, first), strip, count * parts);
            if (parts == 2) {
                filterComplex(count);
            } else if (order == 2) {
                for (int section = 0; section < state.length / 2; section++) {
                    filterSecondOrder(section, count);
                }
            } else {
                filterReal(count);
            }
            target.write(first * parts, strip, count * parts);
            first += count;
            if (first == (line + 1) * length) {
                ends.write(line * state.length, state, state.length);
            }
        }
    }

    /** Of an element that is counted across the jobs, in a buffer that they may share. */
    private long placeIn(Buffer buffer, long job, long element) {
        return (element - job * (buffer.elementCount() - buffer.jobStride())) * parts;
    }

    /** The commonest kind keeps its state in the processor's registers. */
    private void filterSecondOrder(int section, int count) {
        double b0 = coefficients[6 * section];
        double b1 = coefficients[6 * section + 1];
        double b2 = coefficients[6 * section + 2];
        double a1 = coefficients[6 * section + 4];
        double a2 = coefficients[6 * section + 5];
        double z0 = state[2 * section];
        double z1 = state[2 * section + 1];
        for (int sample = 0; sample < count; sample++) {
            double x = strip[sample];
            double y = z0 + b0 * x;
            z0 = z1 + b1 * x - a1 * y;
            z1 = b2 * x - a2 * y;
            strip[sample] = y;
        }
        state[2 * section] = z0;
        state[2 * section + 1] = z1;
    }

    /** At any other order there is one section. */
    private void filterReal(int count) {
        int a = order + 1;
        for (int sample = 0; sample < count; sample++) {
            double x = strip[sample];
            double y = state[0] + coefficients[0] * x;
            for (int k = 1; k < order; k++) {
                state[k - 1] = state[k] + coefficients[k] * x - coefficients[a + k] * y;
            }
            state[order - 1] = coefficients[order] * x - coefficients[a + order] * y;
            strip[sample] = y;
        }
    }

    private void filterComplex(int count) {
        int last = 2 * order;
        for (int sample = 0; sample < 2 * count; sample += 2) {
            double xRe = strip[sample];
            double xIm = strip[sample + 1];
            for (int z = 0, b = 0; z < state.length; z += last, b += 2 * (last + 2)) {
                int a = b + last + 2;
                double yRe = state[z] + realOfProduct(b, xRe, xIm);
                double yIm = state[z + 1] + imaginaryOfProduct(b, xRe, xIm);
                for (int k = 2; k <= last; k += 2) {
                    state[z + k - 2] = (k < last ? state[z + k] : 0)
                            + realOfProduct(b + k, xRe, xIm)
                            - realOfProduct(a + k, yRe, yIm);
                    state[z + k - 1] = (k < last ? state[z + k + 1] : 0)
                            + imaginaryOfProduct(b + k, xRe, xIm)
                            - imaginaryOfProduct(a + k, yRe, yIm);
                }
                xRe = yRe;
                xIm = yIm;
            }
            strip[sample] = xRe;
            strip[sample + 1] = xIm;
        }
    }

    private double realOfProduct(int coefficient, double re, double im) {
        return coefficients[coefficient] * re - coefficients[coefficient + 1] * im;
    }

    private double imaginaryOfProduct(int coefficient, double re, double im) {
        return coefficients[coefficient] * im + coefficients[coefficient + 1] * re;
    }
}
