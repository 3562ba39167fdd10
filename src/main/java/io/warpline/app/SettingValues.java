package io.warpline.app;

import static java.util.Objects.requireNonNull;

import io.quarkus.runtime.configuration.DurationConverter;
import io.warpline.device.MemoryCeiling;
import io.warpline.problem.Names;
import io.warpline.service.accounting.Tenants;
import io.warpline.service.streams.TopicRule;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.commons.lang3.BooleanUtils;
import org.eclipse.microprofile.config.spi.Converter;

/** How the text of each kind of setting is read. A refusal's message says what to write. */
public final class SettingValues {
    private static final String PREFIXES = "kmgtpe";
    private static final Pattern SIZE = Pattern.compile("(\\d+(?:\\.\\d+)?) ?(?:([" + PREFIXES + "])i?)?b?");
    private static final String SIZE_ADVICE = "Give a size, such as 512M, 1.5G or 2Gi";

    private SettingValues() {}

    /** {@code G}, {@code GB}, {@code Gi} and {@code GiB} are all powers of 1024, as in Docker. */
    static long size(String text) {
        Matcher size = SIZE.matcher(Names.lower(text));
        if (!size.matches() || (size.group(2) == null && size.group(1).contains("."))) {
            throw new IllegalArgumentException(SIZE_ADVICE + ".");
        }
        int power = size.group(2) == null ? 0 : PREFIXES.indexOf(size.group(2)) + 1;
        BigInteger bytes = new BigDecimal(size.group(1))
                .multiply(BigDecimal.valueOf(1L << (10 * power)))
                .toBigInteger();
        if (bytes.bitLength() >= Long.SIZE) {
            throw new IllegalArgumentException("A size must be under 8E.");
        }
        return bytes.longValue();
    }

    static Duration duration(String text) {
        String advice = "Give a duration with its unit, such as 500ms, 30s, 10m, 24h or 7d.";
        if (text.matches("[-+.\\d]*[1-9][.\\d]*")) {
            throw new IllegalArgumentException(advice);
        }
        try {
            return requireNonNull(DurationConverter.parseDuration(text));
        } catch (RuntimeException e) {
            throw new IllegalArgumentException(advice);
        }
    }

    static int count(String text) {
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("Give a whole number, up to " + Integer.MAX_VALUE + ".");
        }
    }

    static boolean flag(String text) {
        Boolean flag = BooleanUtils.toBooleanObject(text);
        if (flag == null) {
            throw new IllegalArgumentException("Give true or false.");
        }
        return flag;
    }

    static URI address(String text) {
        if (!text.matches("(?i)https?://[^/\\s]+\\S*")) {
            throw new IllegalArgumentException("Give an address that begins with https:// or http://.");
        }
        return URI.create(text);
    }

    static Pattern pattern(String text) {
        try {
            return Pattern.compile(text);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException("It is not a regular expression: " + e.getDescription() + ".");
        }
    }

    /** A regular expression in which a tenant's name may stand. */
    public static final class TopicPattern implements Converter<String> {
        private static final long serialVersionUID = 1;

        @Override
        public String convert(String text) {
            var _ = pattern(TopicRule.expressionOf(text, Tenants.DEFAULT));
            return text;
        }
    }

    /** A size, or a share of the device. It is a class because a mapping takes any other interface for a group of settings. */
    public static final class Ceiling implements Converter<MemoryCeiling> {
        private static final long serialVersionUID = 1;

        @Override
        public MemoryCeiling convert(String text) {
            if (text.matches("(100|[1-9]\\d?)%")) {
                return Ceilings.share(Integer.parseInt(text.substring(0, text.length() - 1)));
            }
            long sizeBytes = SIZE.matcher(Names.lower(text)).matches() ? size(text) : 0;
            if (sizeBytes == 0) {
                throw new IllegalArgumentException(SIZE_ADVICE + ", or a share, such as 50%.");
            }
            return total -> Math.min(total, sizeBytes);
        }
    }
}
