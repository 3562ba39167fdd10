package io.warpline.kafka.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import io.warpline.kafka.record.DeadLetter;
import io.warpline.kafka.record.Origin;
import java.time.Instant;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A dead letter as a list shows it. What the letter does not say is null. */
@JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
public record LetterEntry(
        String id,
        String state,
        String failedAt,
        @Nullable String code,
        @Nullable String detail,
        @Nullable String step,
        @Nullable String jobId,
        @Nullable String op,
        @Nullable String stream,
        @Nullable String key,
        int sizeBytes,
        @Nullable Origin source) {
    /** Clients wrote these texts, and a page must stay small. */
    private static final int MAX_TEXT_LENGTH = 256;

    static LetterEntry of(DeadLetter letter, LetterState state, @Nullable String jobId) {
        byte[] key = letter.record.key();
        return new LetterEntry(
                LetterId.of(letter).toString(),
                state.label(),
                Instant.ofEpochMilli(letter.record.timestamp()).toString(),
                shortened(letter.code()),
                StringUtils.abbreviate(letter.detail(), DeadLetter.MAX_DETAIL_LENGTH),
                shortened(letter.step()),
                shortened(jobId),
                shortened(letter.op()),
                shortened(letter.stream()),
                key == null ? null : shortened(new String(key, UTF_8)),
                Math.max(0, letter.record.serializedValueSize()),
                letter.origin().orElse(null));
    }

    private static @Nullable String shortened(@Nullable String text) {
        return StringUtils.abbreviate(text, MAX_TEXT_LENGTH);
    }
}
