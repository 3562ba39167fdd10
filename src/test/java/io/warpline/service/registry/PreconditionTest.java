package io.warpline.service.registry;

import static io.warpline.testing.Problems.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.problem.Code;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PreconditionTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        # If-Match   | If-None-Match | Present | Refused for
                     |               | a       |
        "a"          |               | a       |
        "b", "a"     |               | a       |
        a            |               | a       |
        b            |               | a       | If-Match
                     | b, a          | a       | If-None-Match
        ',"b",,"a",' |               | a       |
        *            |               | a       |
        *            |               |         | If-Match
        "null"       |               |         | If-Match
        "b"          |               | a       | If-Match
        "A"          |               | a       | If-Match
        W/"a"        |               | a       | If-Match
        "*"          |               | a       | If-Match
        "b,*,c"      |               | a       | If-Match
        ''           |               | a       | If-Match
                     | *             |         |
                     | "a"           |         |
                     | "b"           | a       |
                     | *             | a       | If-None-Match
                     | "b", "a"      | a       | If-None-Match
                     | W/"a"         | a       | If-None-Match
        "a"          | "b"           | a       |
        "a"          | "a"           | a       | If-None-Match
        """)
    void itHoldsAsTheStandardSays(String ifMatch, String ifNoneMatch, String present, String refusedFor) {
        Precondition condition = Precondition.parse(lines(ifMatch), lines(ifNoneMatch));
        if (refusedFor == null) {
            condition.require("tensor", "x", present);
        } else {
            assertProblem(() -> condition.require("tensor", "x", present), Code.PRECONDITION_FAILED, refusedFor, "'x'");
        }
    }

    @Test
    void theLinesOfAHeaderAreOneList() {
        assertThat(Precondition.parse(List.of("\"a\"", "W/\"b,\" , \"c\""), List.of())
                        .ifMatch())
                .containsExactly("\"a\"", "W/\"b,\"", "\"c\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a b", "\"a", "\"a\" \"b\"", "\"a\", b\"", "w/\"a\"", "**"})
    void aHeaderThatCannotBeReadIsNotIgnored(String text) {
        assertProblem(() -> Precondition.parse(List.of(), List.of(text)), Code.PRECONDITION_FAILED, "double quotes");
    }

    private static List<String> lines(String header) {
        return header == null ? List.of() : List.of(header);
    }
}
