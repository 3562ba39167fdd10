package io.warpline.access;

import io.warpline.problem.Problem;
import java.util.regex.Pattern;

/** What a key must be, by who can try to guess it. */
public enum KeyRule {
    LOOPBACK(1),
    NETWORK(16);

    private static final Pattern KEY = Pattern.compile("[!-~]{1,1024}");

    private final int minLength;

    KeyRule(int minLength) {
        this.minLength = minLength;
    }

    /** Throws a {@link Problem} that names the key's place, and no part of the key. */
    void check(String place, String key) {
        if (!KEY.matcher(key).matches()) {
            throw Problem.invalid("%s has no usable key. A key has up to 1024 visible ASCII characters.", place);
        }
        if (key.length() < minLength) {
            throw Problem.invalid(
                    "%s has a key that could be guessed. Beyond loopback a key needs %d characters or more: make one with 'openssl rand -hex 24'.",
                    place, minLength);
        }
    }
}
