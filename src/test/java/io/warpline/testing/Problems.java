package io.warpline.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.warpline.device.Futures;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

public final class Problems {
    private Problems() {}

    /** The call is refused with this code, and a detail that has all these words. */
    public static Problem assertProblem(ThrowingCallable call, Code code, String... words) {
        Throwable thrown = catchThrowable(call);
        assertThat(thrown).isNotNull();
        assertThat(Futures.unwrap(thrown)).isInstanceOf(Problem.class);
        Problem problem = (Problem) Futures.unwrap(thrown);
        assertThat(problem.code()).as(problem.detail()).isEqualTo(code);
        Stream.of(words).forEach(word -> assertThat(problem.detail()).contains(word));
        return problem;
    }
}
