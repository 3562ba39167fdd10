package io.warpline.cuda.codegen.team;

import io.warpline.cuda.codegen.code.Code;
import io.warpline.cuda.codegen.code.Index;
import io.warpline.cuda.codegen.code.Value;
import io.warpline.cuda.codegen.team.Team.Position;
import io.warpline.tensor.DType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A tensor that a team has computed whole. A thread finds its own elements in its registers. Only when one asks for another's does the
 * tensor go through shared memory.
 */
public final class Held {
    private record Element(Position position, Value value) {}

    private final Code code;
    private final SharedMemory shared;
    private final long[] lengths;
    private final SharedMemory.Form form;
    private final Map<List<Index>, Value> registers = new HashMap<>();
    private final List<Element> unwritten = new ArrayList<>();
    private @Nullable Memory memory;
    private boolean isPublished;

    public Held(Context context, DType dtype, long[] lengths) {
        this(context, lengths, context.shared().formOf(dtype, lengths));
    }

    public Held(Context context, long[] lengths, SharedMemory.Form form) {
        this.code = context.code();
        this.shared = context.shared();
        this.lengths = lengths;
        this.form = form;
    }

    /** All are put before the first is read. What a loop computes cannot stay in registers. */
    public void put(Position position, Value value) {
        if (code.current().equals(code.item())) {
            registers.put(position.at(), value);
            unwritten.add(new Element(position, value));
        } else {
            written().store(Index.flatten(position.at(), lengths), value, position.guard());
        }
    }

    /** The same for a value that is right only in the threads that pass the guard, though others may have the same position. */
    public void putOwn(Position position, Value value) {
        put(position, value);
        if (position.guard() != null && position.at().stream().noneMatch(Index::differsInTeam)) {
            registers.remove(position.at());
        }
    }

    public Value read(List<Index> at) {
        Value own = registers.get(at);
        if (own != null) {
            return own;
        }
        Memory all = written();
        if (!isPublished) {
            shared.publish(all);
            isPublished = true;
        }
        return all.load(Index.flatten(at, lengths));
    }

    private Memory written() {
        return code.within(code.item(), () -> {
            Memory all = memory == null ? shared.claim(form) : memory;
            memory = all;
            for (Element element : unwritten) {
                Position position = element.position();
                all.store(Index.flatten(position.at(), lengths), element.value(), position.guard());
            }
            unwritten.clear();
            return all;
        });
    }
}
