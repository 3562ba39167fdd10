package io.warpline.wire.record;

import com.fasterxml.jackson.core.JsonPointer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A field that a stream reads, or that has such fields within it. The root is the whole value, so one pass finds them all. */
final class FieldTree {
    private static final int NOT_COPIED = -1;

    private final String pointer;
    private final List<InputLayout> inputs = new ArrayList<>();
    private final Map<String, FieldTree> byName = new HashMap<>();
    private final Map<Long, FieldTree> byIndex = new HashMap<>();
    private int copyIndex = NOT_COPIED;

    private FieldTree(String pointer) {
        this.pointer = pointer;
    }

    static FieldTree of(List<InputLayout> inputs, List<String> copied) {
        FieldTree root = new FieldTree("");
        inputs.forEach(input -> root.add(input.field()).inputs.add(input));
        for (int index = 0; index < copied.size(); index++) {
            root.add(copied.get(index)).copyIndex = index;
        }
        return root;
    }

    String pointer() {
        return pointer;
    }

    /** Those that are this very field. */
    List<InputLayout> inputs() {
        return inputs;
    }

    boolean isCopied() {
        return copyIndex != NOT_COPIED;
    }

    /** Its place among the stream's copied fields. */
    int copyIndex() {
        return copyIndex;
    }

    boolean hasChildren() {
        return !byName.isEmpty();
    }

    @Nullable
    FieldTree child(String name) {
        return byName.get(name);
    }

    @Nullable
    FieldTree child(long index) {
        return byIndex.isEmpty() ? null : byIndex.get(index);
    }

    private FieldTree add(String path) {
        FieldTree field = this;
        for (JsonPointer rest = JsonPointer.compile(path); !rest.matches(); rest = rest.tail()) {
            String head = path.substring(0, path.length() - rest.tail().length());
            FieldTree child = field.byName.computeIfAbsent(rest.getMatchingProperty(), _ -> new FieldTree(head));
            if (rest.mayMatchElement()) {
                field.byIndex.put((long) rest.getMatchingIndex(), child);
            }
            field = child;
        }
        return field;
    }
}
