package io.warpline.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OriginsTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
        EVERYBODY, localhost:8080,            '',                           '',          true
        EVERYBODY, LOCALHOST.,                '',                           '',          true
        EVERYBODY, [::1]:8080,                http://[::1]:8080,            same-origin, true
        EVERYBODY, 10.0.0.7,                  http://10.0.0.7,              '',          true
        EVERYBODY, host.docker.internal:8080, '',                           '',          true
        EVERYBODY, GPU.example:443,           '',                           '',          true
        EVERYBODY, '',                        '',                           '',          true
        EVERYBODY, localhost.other.example,   '',                           '',          false
        EVERYBODY, 127.0.0.1.other.example,   '',                           '',          false
        EVERYBODY, localhost:8080,            http://localhost:3000,        same-site,   false
        EVERYBODY, localhost:8080,            null,                         '',          false
        BROWSERS,  warpline.jobs.svc,         '',                           '',          true
        BROWSERS,  rebound.example,           http://rebound.example,       '',          false
        BROWSERS,  gpu.example,               https://gpu.example,          same-origin, true
        NOBODY,    any.example,               https://any.example,          '',          true
        NOBODY,    backend:8080,              https://proxy.example,        same-origin, true
        NOBODY,    any.example,               https://any.example.elsewhere, cross-site, false
        """)
    void onlyItsOwnPageAndProgramsGetIn(
            Origins.HostCheck hostCheck, String host, String origin, String site, boolean passes) {
        Origins origins = new Origins(hostCheck, List.of(" gpu.example:8080"));
        Map<String, String> headers = Map.of("Host", host, "Origin", origin, "Sec-Fetch-Site", site);
        for (int round = 0; round < 2; round++) {
            Problem problem = catchThrowableOfType(Problem.class, () -> origins.check(headers::get));
            assertThat(problem == null ? null : problem.code()).isEqualTo(passes ? null : Code.FORBIDDEN);
        }
    }
}
