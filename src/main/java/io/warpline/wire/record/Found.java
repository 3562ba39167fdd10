package io.warpline.wire.record;

import io.warpline.job.EncodedTensor;
import io.warpline.problem.Problem;
import java.util.Arrays;
import java.util.List;

/** The inputs and copied fields that one record has given so far. */
final class Found {
    private final EncodedTensor[] inputs;
    private final String[] copies;

    Found(int inputCount, int copyCount) {
        this.inputs = new EncodedTensor[inputCount];
        this.copies = new String[copyCount];
    }

    void put(InputLayout input, EncodedTensor tensor) {
        if (inputs[input.index()] != null) {
            throw twice(input.field());
        }
        inputs[input.index()] = tensor;
    }

    void putCopy(FieldTree field, String json) {
        if (copies[field.copyIndex()] != null) {
            throw twice(field.pointer());
        }
        copies[field.copyIndex()] = json;
    }

    /** Every input must have been found. A copied field that was not is null. */
    DecodedRecord finish(List<InputLayout> layouts) {
        for (int index = 0; index < inputs.length; index++) {
            if (inputs[index] == null) {
                InputLayout input = layouts.get(index);
                throw input.unreadable(Problem.invalid("The record has no field %s.", Problem.quote(input.field())));
            }
        }
        for (int index = 0; index < copies.length; index++) {
            if (copies[index] == null) {
                copies[index] = "null";
            }
        }
        return new DecodedRecord(Arrays.asList(inputs), Arrays.asList(copies));
    }

    private static Problem twice(String pointer) {
        return Problem.malformed("The record has the field %s twice.", Problem.quote(pointer));
    }
}
