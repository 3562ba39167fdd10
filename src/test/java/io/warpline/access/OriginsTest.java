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
        true,  localhost:8080,            '',                           '',          true
        true,  LOCALHOST.,                '',                           '',          true
        true,  [::1]:8080,                http://[::1]:8080,            same-origin, true
        true,  10.0.0.7,                  http://10.0.0.7,              '',          true
        true,  host.docker.internal:8080, '',                           '',          true
        true,  GPU.example:443,           '',                           '',          true
        true,  '',                        '',                           '',          true
        true,  localhost.other.example,   '',                           '',          false
        true,  127.0.0.1.other.example,   '',                           '',          false
        true,  localhost:8080,            http://localhost:3000,        same-site,   false
        true,  localhost:8080,            null,                         '',          false
        true,  warpline:8080,             '',                           '',          true
        true,  warpline.jobs,             '',                           '',          false
        true,  warpline.default:8080,     '',                           '',          true
        true,  warpline.compose_default,  '',                           '',          true
        true,  warpline.jobs.svc,         '',                           '',          true
        true,  w-0.w.jobs.svc.cluster.local., '',                       '',          true
        true,  warpline.svc.example.com,  '',                           '',          false
        true,  warpline.dev,              '',                           '',          false
        true,  rebound.xn--p1ai,          '',                           '',          false
        true,  printer.local,             '',                           '',          false
        true,  rebound.example,           '',                           '',          false
        true,  rebound.example,           http://rebound.example,       '',          false
        true,  gpu.example,               https://gpu.example,          same-origin, true
        false, any.example,               https://any.example,          '',          true
        false, backend:8080,              https://proxy.example,        same-origin, true
        false, any.example,               https://any.example.elsewhere, cross-site, false
        """)
    void onlyItsOwnPageAndProgramsGetIn(boolean checksHost, String host, String origin, String site, boolean passes) {
        Origins origins = new Origins(checksHost, List.of(" gpu.example:8080"));
        Map<String, String> headers = Map.of("Host", host, "Origin", origin, "Sec-Fetch-Site", site);
        for (int round = 0; round < 2; round++) {
            Problem problem = catchThrowableOfType(Problem.class, () -> origins.check(headers::get));
            assertThat(problem == null ? null : problem.code()).isEqualTo(passes ? null : Code.FORBIDDEN);
        }
    }
}
