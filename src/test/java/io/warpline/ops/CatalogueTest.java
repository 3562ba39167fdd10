package io.warpline.ops;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.ops.catalogue.Catalogue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class CatalogueTest {
    private static final String INTRODUCTION = """
# Operation reference

<!-- Generated from the declarations in io.warpline.ops. CatalogueTest fails when it is stale. -->

[Conventions](conventions.md) explains batches, dtypes and failed items, and [Accuracy](accuracy.md) lists the
differences from NumPy. Binary formats carry inputs and outputs in the order given here.
An input with `?` can be left out, and `a`, `b`, `...` stands for any number.
""";

    @Test
    void theReferenceIsCurrent() throws IOException {
        Path generated = Files.writeString(
                Path.of("target/operations.md"),
                INTRODUCTION
                        + Catalogue.FAMILIES.stream()
                                .map(CatalogueTest::section)
                                .collect(Collectors.joining()));

        assertThat(Path.of("docs/reference/operations.md"))
                .withFailMessage("The reference is stale. Run: cp target/operations.md docs/reference/")
                .hasSameTextualContentAs(generated);
    }

    /** The operations, and then each different parameter once. */
    private static String section(Catalogue.Family family) {
        StringBuilder text = new StringBuilder("\n## " + family.title() + "\n\n");
        text.append(
                "| Operation | Inputs | Outputs | Parameters and defaults | What it gives |\n|---|---|---|---|---|\n");
        Map<String, List<String>> users = new LinkedHashMap<>();
        for (Operation operation : family.operations()) {
            List<String> params = operation.params().stream()
                    .map(param -> param.name() + (param.defaultText() == null ? "" : "=" + param.defaultText()))
                    .toList();
            text.append(String.join(
                    " | ",
                    "| `" + operation.name() + "`",
                    code(operation.inputSpelling()),
                    code(operation.hasAnyOutputs() ? List.of("a", "b", "...") : operation.outputs()),
                    code(params),
                    operation.summary() + " |\n"));
            operation
                    .params()
                    .forEach(param -> users.computeIfAbsent(meaning(param), _ -> new ArrayList<>())
                            .add(operation.name()));
        }
        text.append("\n| Parameter | Takes | Meaning | In |\n|---|---|---|---|\n");
        users.forEach((meaning, names) ->
                text.append(meaning + (names.size() == family.operations().size() ? "all" : code(names)) + " |\n"));
        return text.toString();
    }

    private static String meaning(Param<?> param) {
        String takes = param.choices().isEmpty() ? param.type() : code(param.choices());
        return "| `%s` | %s | %s%s | "
                .formatted(param.name(), takes, param.defaultText() == null ? "Required. " : "", param.description());
    }

    private static String code(List<String> names) {
        return names.stream().map(name -> "`" + name + "`").collect(Collectors.joining(", "));
    }
}
