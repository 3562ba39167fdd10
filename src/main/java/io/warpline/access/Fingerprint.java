package io.warpline.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.Arrays;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.RandomUtils;
import org.jspecify.annotations.Nullable;

/**
 * Stands for a secret, which is then neither kept nor compared. It is a salted SHA-256, so the time that a lookup takes says nothing of
 * how close a guess was, or of any secret's length.
 */
final class Fingerprint {
    private static final byte[] SALT = RandomUtils.secure().randomBytes(16);

    private final byte[] digest;

    Fingerprint(String secret) {
        MessageDigest sha = DigestUtils.getSha256Digest();
        sha.update(SALT);
        this.digest = sha.digest(secret.getBytes(UTF_8));
    }

    /** In constant time. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Fingerprint that && MessageDigest.isEqual(digest, that.digest);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(digest);
    }
}
