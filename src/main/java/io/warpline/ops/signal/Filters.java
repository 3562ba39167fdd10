package io.warpline.ops.signal;

import io.warpline.graph.Node;
import io.warpline.graph.SignalOp;
import io.warpline.ops.Call;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.problem.Problem;
import java.util.List;

/** Operations that filter signals or images. */
public final class Filters {
    private static final List<Long> MEDIAN_SIZES = List.of(3L, 5L, 7L);

    private static final Param<Long> SIZE = Param.integer("size", "The side of the window: 3, 5 or 7.");

    public static final List<Operation> OPERATIONS = List.of(
            Operation.named("convolve", "Convolves two tensors of one rank, directly or through their spectra.")
                    .example("mode=same axes=1", "3 20, 1 4")
                    .inputs("a", "b")
                    .params(Convolution.MODE, Convolution.METHOD, Convolution.AXES)
                    .result(Convolution::convolve),
            Operation.named("correlate", "The same as convolve, with b reversed and conjugated.")
                    .example("mode=valid axes=1", "3 20, 1 4")
                    .inputs("a", "b")
                    .params(Convolution.MODE, Convolution.METHOD, Convolution.AXES)
                    .result(Convolution::correlate),
            Operation.named("fftconvolve", "Convolves two tensors of one rank, through their spectra.")
                    .example("mode=same axes=1", "3 20, 1 4")
                    .inputs("a", "b")
                    .params(Convolution.MODE, Convolution.AXES)
                    .result(Convolution::fftconvolve),
            Operation.named(
                            "lfilter",
                            "Filters x along an axis, with the numerator b and the denominator a. Its state goes from zi, or zeros, to zf.")
                    .example("", "3, 3 -9..-1 sorted, 2 20")
                    .inputs("b", "a", "x")
                    .optionalInputs("zi")
                    .params(LinearFilters.AXIS)
                    .outputs("y", "zf")
                    .lowering(LinearFilters::lfilter),
            Operation.named(
                            "sosfilt",
                            "The same for a cascade of second-order sections. Each row of sos has a numerator and then a denominator.")
                    .example("", "2 6 -9..-1 sorted, 3 20")
                    .inputs("sos", "x")
                    .optionalInputs("zi")
                    .params(LinearFilters.AXIS)
                    .outputs("y", "zf")
                    .lowering(LinearFilters::sosfilt),
            Operation.named(
                            "resample_poly",
                            "Changes the rate of x by up / down, with a low-pass filter that is designed from a window or given as taps.")
                    .example("up=3 down=2 axis=1", "2 20")
                    .optionalInputs("taps", "cval")
                    .params(Resampling.UP, Resampling.DOWN, Resampling.AXIS, Resampling.WINDOW, Resampling.PADTYPE)
                    .result(Resampling::resample),
            Operation.named(
                            "median_filter",
                            "The median of a square window around each pixel, over the last two axes. The edges reflect.")
                    .example("size=3", "2 4 5")
                    .params(SIZE)
                    .result(Filters::median));

    private Filters() {}

    private static Node median(Call call) {
        long size = call.get(SIZE);
        if (!MEDIAN_SIZES.contains(size)) {
            throw Problem.invalid("The parameter 'size' must be one of %s, but is %d.", MEDIAN_SIZES, size);
        }
        return call.real("x", 2).then(new SignalOp.Median((int) size));
    }
}
