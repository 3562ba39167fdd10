package io.warpline.store;

import static io.warpline.testing.Bodies.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a store holds must stay readable, whatever is renamed in the code. */
class DetailsTest {
    @Test
    void anOrderKeepsItsNames() throws IOException {
        assertStoredAs(
                new JobOrder(
                        new JobOrder.Headers("sum", Map.of("axis", "0"), "a/b", "c/d", false),
                        Map.of("p", "1"),
                        Map.of("t", "2"),
                        new JobOrder.Trace("00", "k=v")),
                """
                {'heading': {'operation': 'sum', 'arguments': {'axis': '0'}, 'contentType': 'a/b', 'accept': 'c/d'},
                 'pipelines': {'p': '1'}, 'tensors': {'t': '2'}, 'trace': {'traceparent': '00', 'tracestate': 'k=v'}}""");
        assertStoredAs(new JobOrder(new JobOrder.Headers(null, Map.of(), "", "", true), Map.of(), Map.of(), null), """
                {'heading': {'operation': null, 'arguments': {}, 'contentType': '', 'accept': '', 'waitsForKernels': true},
                 'pipelines': {}, 'tensors': {}, 'trace': null}""");
    }

    @Test
    void anOutcomeKeepsItsNames() throws IOException {
        assertStoredAs(
                new Outcome(new Outcome.Success(List.of("y"), Outcome.Format.NPZ, "cpu", 1, "r", 2, 3, 4, 5), null),
                """
                {'success': {'outputs': ['y'], 'format': 'NPZ', 'device': 'cpu', 'batchJobs': 1, 'revision': 'r',
                             'queueNanos': 2, 'uploadNanos': 3, 'computeNanos': 4, 'downloadNanos': 5}}""");
        assertStoredAs(
                Outcome.of(new Problem(Code.NON_FINITE, "Why.", List.of(7L), "s")),
                "{'failure': {'code': 'NON_FINITE', 'detail': 'Why.', 'items': [7], 'step': 's'}}");
    }

    @Test
    void theCodesOfFailedJobsKeepTheirNames() {
        assertThat(Stream.of(Code.values()).map(Code::name)).contains("""
                MALFORMED INVALID_ARGUMENT NOT_FOUND NOT_ACCEPTABLE CONFLICT TOO_LARGE UNSUPPORTED_FORMAT SINGULAR \
                NOT_POSITIVE_DEFINITE NON_FINITE NO_CONVERGENCE INTERNAL DEADLINE_EXCEEDED INSUFFICIENT_STORAGE""".split(" ", -1));
    }

    private static void assertStoredAs(Record details, String text) throws IOException {
        ObjectMapper mapper = new ObjectMapper();
        assertThat(mapper.readTree(Details.write(details))).isEqualTo(mapper.readTree(json(text)));
        assertThat(Details.read(json(text), null, details.getClass())).isEqualTo(details);
    }
}
