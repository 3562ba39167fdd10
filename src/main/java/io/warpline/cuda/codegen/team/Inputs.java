package io.warpline.cuda.codegen.team;

import io.warpline.cuda.codegen.code.Index;
import io.warpline.cuda.codegen.code.Value;
import io.warpline.plan.View;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A kernel's inputs. Views of the same elements share an array, and so their loads. */
public final class Inputs {
    private final Context context;
    private final List<View> views;
    private final List<Integer> arrayOf = new ArrayList<>();
    private final List<GlobalArray> arrays;

    public Inputs(Context context, Walk walk, List<View> views, int batchRank) {
        this.context = context;
        this.views = views;
        List<Extent> extents = new ArrayList<>();
        for (View view : views) {
            Extent own = Extent.of(view, batchRank);
            int place = IntStream.range(0, extents.size())
                    .filter(earlier -> extents.get(earlier).adjoins(own))
                    .findFirst()
                    .orElse(extents.size());
            arrayOf.add(place);
            if (place == extents.size()) {
                extents.add(own);
            } else {
                extents.set(place, extents.get(place).and(own));
            }
        }
        this.arrays = extents.stream()
                .map(extent -> new GlobalArray(context, walk, extent, false, false))
                .toList();
    }

    public Value read(int input, List<Index> at) {
        return arrays.get(arrayOf.get(input)).read(views.get(input), at);
    }

    /** The numbers of the arrays that should have been staged. */
    public Set<Integer> scattered() {
        return IntStream.range(0, arrays.size())
                .filter(array -> arrays.get(array).wantsStaging())
                .boxed()
                .collect(Collectors.toSet());
    }

    /** Copies those of these arrays that move along the folded axis, or else the others. All the copies are in flight together. */
    public void stage(Set<Integer> staged, boolean moving) {
        List<GlobalArray> chosen = staged.stream()
                .sorted()
                .map(arrays::get)
                .filter(array -> array.moves() == moving)
                .toList();
        chosen.forEach(GlobalArray::stageIn);
        if (!chosen.isEmpty()) {
            context.code()
                    .update(context.code().current(), null, context.shared().barrier(), "Team::await_copies()");
        }
    }
}
