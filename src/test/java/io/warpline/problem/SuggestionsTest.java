package io.warpline.problem;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.ops.catalogue.Catalogue;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SuggestionsTest {
    @ParameterizedTest
    @CsvSource({"arcsin, asin", "np.arctan2, atan2", "mod, remainder", "invert, bitwise_invert", "unique, unique_values"
    })
    void numPysNameLeadsToTheStandards(String given, String meant) {
        assertThat(Suggestions.of(given, Catalogue.NAMES)).contains(meant);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sinc", "sinm", "hstack", "logspace", "tri", "exp1"})
    void anotherFunctionOfNumPyOrSciPyIsNoSlip(String given) {
        assertThat(Suggestions.of(given, Catalogue.NAMES)).isEmpty();
    }
}
