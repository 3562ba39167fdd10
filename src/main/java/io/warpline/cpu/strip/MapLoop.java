package io.warpline.cpu.strip;

import io.warpline.cpu.runtime.Cores;
import io.warpline.cpu.runtime.Loop;
import io.warpline.device.Frame;
import io.warpline.plan.LoopNest;
import io.warpline.plan.Primitive;
import java.util.List;

/** {@link Primitive.Map}. Its items are strips. */
public final class MapLoop {
    private final Primitive.Map map;
    private final Source source;

    /** Generates the code. */
    public MapLoop(Primitive.Map map) {
        this.map = map;
        this.source = Source.encoding(map.formula(), map.target().dtype());
    }

    public Loop over(Frame frame, Cores cores) {
        LoopNest nest = map.nest();
        List<Dimension> axes = Dimension.of(nest, frame.jobs(), nest.operandCount());
        Grid grid = new Grid(
                Grid.cut(axes, Grid.MAX_STRIP, source.tables()),
                List.of(),
                false,
                Dimension.originsOf(nest, nest.operandCount()));
        return cores.loop(grid.strips(), source.nanosPerStrip(grid), () -> {
            Strip strip = new Strip(grid);
            Reader reader = new Reader(source, frame, grid.capacity());
            Writer writer = new Writer(reader.results(), map.target(), frame, grid);
            return (from, to) -> {
                for (long number = from; number < to; number++) {
                    strip.moveTo(number);
                    reader.evaluate(strip);
                    writer.write(strip);
                }
            };
        });
    }
}
