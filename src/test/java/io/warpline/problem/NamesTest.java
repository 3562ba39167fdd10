package io.warpline.problem;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.ops.catalogue.Catalogue;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NamesTest {
    @ParameterizedTest
    @CsvSource({
        "slove, solve",
        "ftt, fft",
        "choleski, cholesky",
        "matrixpower, matrix_power",
        "solve-triangular, solve_triangular",
        "cumsum, cumulative_sum",
        "CumProd, cumulative_prod",
        "power, pow",
        "dot, matmul",
        "concatenate, concat",
        "transpose, permute_dims",
        "np.linalg.solve, solve",
        "numpy.absolute, abs"
    })
    void aSlipOrNumPysOtherNameIsSuggested(String given, String meant) {
        assertThat(detail(given, Catalogue.NAMES)).contains("Did you mean '" + meant + "'?");
    }

    @ParameterizedTest
    @ValueSource(strings = {"logm", "log3", "exp2", "erfcx", "dst", "hilbert2", "wavelet", ""})
    void anotherOperationIsNot(String given) {
        assertThat(detail(given, Catalogue.NAMES)).doesNotContain("Did you mean");
    }

    @ParameterizedTest
    @ValueSource(strings = {"bfloat16", "float128", "int4", "complex32", "object", "str"})
    void anotherDtypeGetsOnlyTheList(String given) {
        assertThat(detail(given, DType.LABELS)).doesNotContain("Did you mean").contains("Known: bool, int8");
    }

    @ParameterizedTest
    @CsvSource({"y, x, Known: x.", "X, x, Did you mean 'x'?", "dim, axis, Did you mean 'axis'?"})
    void aLoneChoiceIsNamedOnce(String given, String known, String hint) {
        assertThat(detail(given, List.of(known))).isEqualTo("Unknown name: '" + given + "'. " + hint);
    }

    private static String detail(String given, List<String> known) {
        return Names.unknown(Code.NOT_FOUND, "name", given, known).detail();
    }

    @Test
    void aNameInGeneratedCodeIsTheSameWhereTheLetterIHasNoDot() {
        Locale usual = Locale.getDefault();
        Locale.setDefault(Locale.of("tr"));
        try {
            assertThat(Names.camel(Code.NOT_POSITIVE_DEFINITE)).isEqualTo("NotPositiveDefinite");
        } finally {
            Locale.setDefault(usual);
        }
    }
}
