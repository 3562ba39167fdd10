package io.warpline.pipeline;

import io.warpline.tensor.Digits;
import io.warpline.tensor.TensorType;
import org.jspecify.annotations.Nullable;

/**
 * What planning knows of one of a job's tensors.
 *
 * @param digits null unless it comes as bare numbers, which take a dtype at each use
 */
public record InputType(
        TensorType type, boolean isStored, @Nullable Digits digits) {
    public static InputType sent(TensorType type) {
        return new InputType(type, false, null);
    }

    public static InputType stored(TensorType type) {
        return new InputType(type, true, null);
    }
}
