package io.warpline.pipeline;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * The text of a parameter, with gaps for the values of steps, which are known only once the job's shapes are.
 *
 * @param pieces what stands before each gap, and after the last
 */
public record ParamText(List<String> pieces, List<Gap> gaps) {
    /** What was written as {@code @name}, and what that name meant where it was written. */
    public record Gap(String name, Source source) {}

    /** Joins texts and gaps. */
    static final class Builder {
        private final List<String> pieces = new ArrayList<>();
        private final List<Gap> gaps = new ArrayList<>();
        private final StringBuilder piece = new StringBuilder();

        void add(String text) {
            piece.append(text);
        }

        void add(Gap gap) {
            pieces.add(piece.toString());
            piece.setLength(0);
            gaps.add(gap);
        }

        void add(ParamText text) {
            for (int index = 0; index < text.gaps.size(); index++) {
                add(text.pieces.get(index));
                add(text.gaps.get(index));
            }
            add(text.pieces.getLast());
        }

        ParamText build() {
            pieces.add(piece.toString());
            return new ParamText(pieces, gaps);
        }
    }

    static ParamText plain(String text) {
        return new ParamText(List.of(text), List.of());
    }

    /** As it was written. */
    String spelling() {
        return filled(gap -> "@" + gap.name());
    }

    String filled(Function<Gap, String> values) {
        if (gaps.isEmpty()) {
            return pieces.getFirst();
        }
        StringBuilder text = new StringBuilder();
        for (int index = 0; index < gaps.size(); index++) {
            text.append(pieces.get(index)).append(values.apply(gaps.get(index)));
        }
        return text.append(pieces.getLast()).toString();
    }
}
