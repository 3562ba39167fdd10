package io.warpline.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ApiKeysTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "north:a:b=,south:c$#d",
                "north:a:b=\nsouth:c$#d\n",
                "\uFEFFnorth:a:b=\r\n\r\nsouth:c$#d\r\n",
                "# The keys, by team\n north : a:b= # until May\n\tsouth:c$#d,\nnorth:a:b="
            })
    void aFileIsReadHoweverItWasSaved(String text) throws IOException {
        ApiKeys keys = onLoopback("west:e", write(text));
        assertThat(Stream.of("a:b=", "c$#d", "e", "a:b", "north", "").map(key -> tenantOf(keys, key)))
                .containsExactly("north", "south", "west", null, null, null);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "secret",
                "north:",
                ":secret",
                "no rth:secret",
                "north:sec ret",
                "north:s\u00e9cret",
                "\"south:other-secret\"",
                "south:secret"
            })
    void aBrokenEntryIsNamedByItsPlaceAlone(String entry) {
        assertThatThrownBy(() -> onLoopback("", write("north:secret\n" + entry)))
                .hasMessageStartingWith("Entry 1 on line 2 of WARPLINE_API_KEYS_FILE")
                .hasMessageNotContaining("cret");
    }

    @Test
    void noKeysAndTooManyAreRefused() {
        assertThatThrownBy(() -> onLoopback(",", write("# none"))).hasMessageContaining("no key");
        assertThatThrownBy(() -> onLoopback("", write(" ".repeat(ApiKeys.MAX_FILE_BYTES + 1))))
                .hasMessageContaining("bytes");
        String many = IntStream.rangeClosed(0, ApiKeys.MAX_KEYS)
                .mapToObj(number -> "t:" + number)
                .collect(Collectors.joining(","));
        assertThatThrownBy(() -> onLoopback(many, null)).hasMessageContaining("10000");
    }

    @Test
    void aChangeRevokesButABrokenOrMissingFileDoesNot() throws IOException {
        Path file = write("north:old");
        ApiKeys keys = onLoopback("", file);
        write("north:new\nbroken");
        keys.reload();
        Files.delete(file);
        keys.reload();
        assertThat(Stream.of("old", "new").map(key -> tenantOf(keys, key))).containsExactly("north", null);
        write("");
        keys.reload();
        assertThat(tenantOf(keys, "old")).isNull();
    }

    @Test
    void beyondLoopbackAShortKeyIsRefusedAtTheStartAndLater() throws IOException {
        String shortKey = "secret-of-15-ch";
        String longKey = "secret-of-16-chs";
        assertThatThrownBy(() -> new ApiKeys("north:" + longKey + ",south:" + shortKey, null, KeyRule.NETWORK))
                .hasMessageContainingAll("Entry 2", "16 characters")
                .hasMessageNotContaining("secret");
        ApiKeys keys = new ApiKeys("", write("north:" + longKey), KeyRule.NETWORK);
        write("north:" + shortKey);
        keys.reload();
        assertThat(Stream.of(longKey, shortKey).map(key -> tenantOf(keys, key))).containsExactly("north", null);
    }

    private static ApiKeys onLoopback(String list, Path file) throws IOException {
        return new ApiKeys(list, file, KeyRule.LOOPBACK);
    }

    private Path write(String text) throws IOException {
        return Files.writeString(folder.resolve("keys"), text);
    }

    private static String tenantOf(ApiKeys keys, String key) {
        return keys.tenantOf(new Fingerprint(key));
    }
}
