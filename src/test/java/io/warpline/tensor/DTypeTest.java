package io.warpline.tensor;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DTypeTest {
    /** The answers of {@code numpy.result_type}. */
    @ParameterizedTest
    @CsvSource({
        "bool, bool, bool",
        "bool, uint8, uint8",
        "int8, uint8, int16",
        "int32, uint32, int64",
        "int8, uint64, float64",
        "uint16, uint64, uint64",
        "uint8, float16, float16",
        "int16, float16, float32",
        "int32, float32, float64",
        "int16, complex64, complex64",
        "int32, complex64, complex128",
        "float16, complex64, complex64",
        "float64, complex64, complex128"
    })
    void promotesAsNumPyDoes(String first, String second, String promoted) {
        assertThat(DType.named(first).promote(DType.named(second)).label()).isEqualTo(promoted);
        assertThat(DType.named(second).promote(DType.named(first)).label()).isEqualTo(promoted);
    }
}
