package io.warpline.http;

import io.warpline.access.Authenticator;
import io.warpline.access.Origins;
import io.warpline.problem.Problem;
import java.util.function.Consumer;

/** What the {@link Gate} goes by, and who hears of its refusals. */
public record Access(Authenticator authenticator, Origins origins, Consumer<Problem> onRefusal) {}
