package io.warpline.cpu.function;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.cpu.compile.Kernel;
import io.warpline.plan.Operator;
import io.warpline.plan.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FunctionsTest {
    @ParameterizedTest
    @EnumSource(names = "CAST", mode = EnumSource.Mode.EXCLUDE)
    void anOperatorHasAFunctionForEachDtypeThatItTakes(Operator operator) {
        assertThat(operator.signatures())
                .isNotEmpty()
                .allMatch(signature ->
                        Functions.of(operator, signature.arguments()).isPresent());
    }

    /** The JVM verifies each class as it is loaded. */
    @ParameterizedTest
    @EnumSource
    void eachOfItsSignaturesCompiles(Operator operator) {
        for (Operator.Signature signature : operator.signatures()) {
            List<Integer> places =
                    IntStream.range(0, signature.arguments().size()).boxed().toList();
            List<Term> terms = new ArrayList<>();
            places.forEach(
                    place -> terms.add(new Term.Load(signature.arguments().get(place), place)));
            terms.add(new Term.Apply(signature.result(), operator, places));

            Kernel kernel = Kernel.encoding(terms, signature.result());
            Object[] registers = kernel.newRegisters(1);
            kernel.run(registers, 1);

            assertThat(kernel.resultsIn(registers)).hasSize(signature.result().isComplex() ? 2 : 1);
        }
    }
}
