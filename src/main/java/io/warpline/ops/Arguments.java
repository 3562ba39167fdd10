package io.warpline.ops;

import static java.util.Objects.requireNonNull;

import io.warpline.problem.Problem;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** The typed values of one call's parameters, with the defaults filled in. Each text is parsed once. */
public final class Arguments {
    private final IdentityHashMap<Param<?>, Object> values = new IdentityHashMap<>(4);

    /** Throws a {@link Problem} if a parameter is missing or not valid. The keys of {@code texts} are in lower case. */
    Arguments(List<Param<?>> params, Map<String, String> texts) {
        params.forEach(param -> values.put(param, param.from(texts)));
    }

    @SuppressWarnings("unchecked") // Each value was parsed by its key.
    public <T> T get(Param<T> param) {
        return (T) requireNonNull(values.get(param));
    }
}
