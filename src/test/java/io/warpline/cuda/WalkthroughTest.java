package io.warpline.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.compiler.Compiler;
import io.warpline.compiler.Planner;
import io.warpline.graph.Graph;
import io.warpline.plan.FusedCode;
import io.warpline.plan.Plan;
import io.warpline.plan.PlanPrinter;
import io.warpline.plan.Primitive;
import io.warpline.testing.Cards;
import io.warpline.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The pipeline that {@code docs/internals/compiler.md} follows through the compiler. */
class WalkthroughTest {
    private static final String STEPS = """
            louder = multiply(x, $gain)
            unused = exp(louder)
            wide = astype(louder) dtype=float64
            bins = fft(wide)
            flipped = slice(bins) axis=1 step=-1
            size = abs(flipped)
            """;

    @Test
    void theManualShowsWhatEachPassDoes() throws IOException {
        Compiler usual = Compiler.of(CudaBackend.capabilitiesOf(Cards.H100));
        List<Graph> seen = new ArrayList<>();
        Compiler watched = new Compiler(
                graph -> {
                    seen.add(graph);
                    return usual.simplify().apply(graph);
                },
                usual.rewrites(),
                usual.fuse(),
                usual.joining(),
                graph -> {
                    seen.add(graph);
                    return usual.schedule().apply(graph);
                },
                false);
        Plan plan = new Planner(watched)
                .plan(Programs.parse(STEPS, 1), Map.of(), Programs.inputs("500 4"))
                .plan();
        FusedCode code = ((Primitive.Fused) plan.primitives().getLast()).code();

        assertThat(Files.readString(Path.of("docs/internals/compiler.md")))
                .contains(
                        seen.getFirst().toString(), seen.getLast().toString(), PlanPrinter.print(plan), code.source());
    }
}
