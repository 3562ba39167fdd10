package io.warpline.pipeline;

import io.warpline.ops.Arguments;
import io.warpline.ops.Operation;
import io.warpline.ops.Param;
import io.warpline.problem.Names;
import io.warpline.problem.Problem;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The parameters of one call. Those that wait for no step's value are checked at once. */
public final class CallParams {
    private static final Pattern REFERENCE = Pattern.compile("@[\\w-]*");

    private final Operation operation;
    private final Map<String, ParamText> texts;
    private final @Nullable Arguments parsed;

    /** The keys of {@code texts} are in lower case. */
    CallParams(Operation operation, Map<String, ParamText> texts) {
        this.operation = operation;
        this.texts = texts;
        texts.forEach(CallParams::requireResolved);
        Map<String, String> written = written();
        if (texts.values().stream().allMatch(text -> text.gaps().isEmpty())) {
            this.parsed = operation.parse(written);
            return;
        }
        this.parsed = null;
        for (Param<?> param : operation.params()) {
            ParamText text = texts.get(Names.lower(param.name()));
            if (text == null || text.gaps().isEmpty()) {
                var _ = param.from(written);
            }
        }
    }

    /** {@code values} gives the text of a step's value. */
    public Arguments parse(Function<ParamText.Gap, String> values) {
        return parsed != null ? parsed : operation.parse(textsBy(text -> text.filled(values)));
    }

    Map<String, String> written() {
        return textsBy(ParamText::spelling);
    }

    private Map<String, String> textsBy(Function<ParamText, String> spelling) {
        Map<String, String> spelt = HashMap.newHashMap(texts.size());
        texts.forEach((name, text) -> spelt.put(name, spelling.apply(text)));
        return spelt;
    }

    private static void requireResolved(String name, ParamText text) {
        for (String piece : text.pieces()) {
            Matcher unresolved = REFERENCE.matcher(piece);
            if (unresolved.find()) {
                throw Problem.invalid(
                        "In the parameter '%s', %s names no earlier step with one result. Only a step's own 'params' can name one, and the name runs on through letters, digits, '_' and '-'.",
                        name, Problem.quote(unresolved.group()));
            }
        }
    }
}
