package io.warpline.problem;

import java.util.Objects;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Finds what a library's chain of exceptions has to say. */
public final class Causes {
    private Causes() {}

    /** The innermost message. The root may have none, as when a server closes its connection. */
    public static String reasonOf(Throwable failure) {
        return ExceptionUtils.getThrowableList(failure).reversed().stream()
                .map(Throwable::getMessage)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseGet(failure::toString);
    }
}
