package io.warpline.kafka.replay;

import io.warpline.kafka.record.DeadLetter;
import io.warpline.problem.Problem;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a dead letter lies in its topic. It is written {@code PARTITION-OFFSET}. */
public record LetterId(int partition, long offset) {
    public static final LetterId FIRST = new LetterId(0, 0);

    private static final Pattern TEXT = Pattern.compile("(\\d{1,9})-(\\d{1,18})");

    static LetterId of(DeadLetter letter) {
        return new LetterId(letter.record.partition(), letter.record.offset());
    }

    public static LetterId parse(String text) {
        Matcher parts = TEXT.matcher(text.strip());
        if (!parts.matches()) {
            throw Problem.invalid(
                    "%s is not the id of a dead letter, which is its partition and its offset, as in 0-17.",
                    Problem.quote(text));
        }
        return new LetterId(Integer.parseInt(parts.group(1)), Long.parseLong(parts.group(2)));
    }

    @Override
    public String toString() {
        return partition + "-" + offset;
    }
}
