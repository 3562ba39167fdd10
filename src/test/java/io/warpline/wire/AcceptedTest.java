package io.warpline.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.problem.Code;
import io.warpline.testing.Problems;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AcceptedTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            */*                                             | NPZ       | NPZ
            */*                                             | MULTIPART | NPY
            Application/JSON                                | NPY       | JSON
            application/json, text/plain, */*               | NPY       | JSON
            application/json, application/x-npy             | NPY       | NPY
            application/json;q=0.5, application/x-npz       | JSON      | NPZ
            application/x-npy;q=0, */*                      | NPY       | NPZ
            application/octet-stream                        | JSON      | NPY
            text/html, image/gif, *; q=.2, */*; q=.2        | JSON      | JSON
            """)
    void chooses(String header, Format request, Format reply) {
        assertThat(Accepted.parse(header).replyTo(request)).isEqualTo(reply);
    }

    @ParameterizedTest
    @ValueSource(strings = {"text/csv", "*/*;q=0", ";;,"})
    void refuses(String header) {
        Problems.assertProblem(() -> Accepted.parse(header), Code.NOT_ACCEPTABLE, "application/x-npy");
    }
}
