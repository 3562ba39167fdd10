package io.warpline.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.compiler.Planner;
import io.warpline.plan.PlanPrinter;
import io.warpline.tensor.DType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.apache.commons.io.FileUtils;

/** Texts that are kept under {@code src/test/resources/golden}, so that a change to one shows as a diff. */
public final class Golden {
    private Golden() {}

    public static void assertIsCurrent(String name, String text) throws IOException {
        Path kept = Path.of("src/test/resources/golden", name);
        Path found = Path.of("target/golden", name);
        FileUtils.writeStringToFile(found.toFile(), text, UTF_8);
        assertThat(kept)
                .withFailMessage("%s has changed. If you meant that, run: cp %s %s", name, found, kept)
                .hasSameTextualContentAs(found);
    }

    /** The plan of every example in float32. */
    public static String plansOf(Planner planner) {
        return Example.all().stream()
                .map(example -> "# " + example + "\n"
                        + PlanPrinter.print(example.plan(planner, DType.FLOAT32).orElseThrow()))
                .collect(Collectors.joining("\n"));
    }
}
