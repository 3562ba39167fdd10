package io.warpline.testing;

import io.warpline.ops.Operation;
import io.warpline.tensor.DType;
import java.util.EnumSet;
import java.util.Set;

/** The dtypes that operations refuse on purpose. A test may leave out these and no others. */
final class RefusedDtypes {
    private RefusedDtypes() {}

    static Set<DType> of(Operation operation) {
        return switch (operation.name()) {
            case "rfft", "ihfft", "rfft2", "rfftn", "median_filter", "histogram", "topk" ->
                EnumSet.of(DType.COMPLEX64, DType.COMPLEX128);
            // These would wrap around.
            case "add", "multiply", "abs" -> EnumSet.of(DType.INT8, DType.INT16, DType.UINT8, DType.UINT16);
            case "subtract", "pow", "square", "negative" ->
                EnumSet.of(DType.BOOL, DType.INT8, DType.INT16, DType.UINT8, DType.UINT16);
            default -> Set.of();
        };
    }
}
