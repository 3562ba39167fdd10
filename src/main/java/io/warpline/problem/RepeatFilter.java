package io.warpline.problem;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;

/** Keeps work that meets the same trouble several times a second from filling the log. */
public final class RepeatFilter {
    private static final int MAX_MESSAGES = 1000;

    private final Cache<String, Boolean> seen = Caffeine.newBuilder()
            .maximumSize(MAX_MESSAGES)
            .expireAfterWrite(Duration.ofMinutes(1))
            .build();

    /** Whether the last minute has not had it. */
    public boolean isNew(String message) {
        return seen.asMap().putIfAbsent(message, true) == null;
    }
}
