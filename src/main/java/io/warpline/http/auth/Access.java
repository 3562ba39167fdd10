package io.warpline.http.auth;

import io.warpline.access.Authenticator;
import io.warpline.access.Operators;
import io.warpline.access.Origins;
import io.warpline.problem.Problem;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * What the {@link AuthFilter} and the {@link Redaction} go by.
 *
 * @param onRefusal hears of each request that the filter turns away
 * @param namelessScrape gives the metrics without names, in a content type
 */
public record Access(
        Authenticator authenticator,
        Origins origins,
        Operators operators,
        Consumer<Problem> onRefusal,
        UnaryOperator<String> namelessScrape) {}
