package io.warpline.wire;

import static io.warpline.testing.Problems.assertProblem;
import static io.warpline.wire.Requests.assertSame;
import static io.warpline.wire.Requests.input;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.job.JobBuilder;
import io.warpline.problem.Code;
import io.warpline.tensor.DType;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Bodies;
import io.warpline.testing.Tensors;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BinaryReaderTest {
    @Test
    void aFormMayHaveTheMostInputsAndNoMore() {
        Map<String, byte[]> parts = new HashMap<>();
        IntStream.range(0, JobBuilder.MAX_INPUTS).forEach(index -> parts.put("x" + index, Bodies.text("1")));
        parts.put("job", Bodies.json("{'steps': [{'id': 's', 'op': 'abs', 'inputs': {'x': 'x0'}}]}"));
        assertThat(Requests.read(null, Bodies.FORM, Bodies.form(parts)).inputCount())
                .isEqualTo(1024);
        parts.put("more", Bodies.text("1"));
        assertProblem(() -> Requests.read(null, Bodies.FORM, Bodies.form(parts)), Code.INVALID_ARGUMENT, "1024 inputs");
    }

    private static final Tensor PAIR = Tensors.of(DType.FLOAT32, "2", 1, 2);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'descr':'<f4','fortran_order':False,'shape':(2,)}",
                "{\"shape\": (2, ), \"fortran_order\": True, \"descr\": \"f4\"}",
                "{ 'descr': '=f4', 'fortran_order': False, 'shape': (2L,), }   "
            })
    void readsTheHeadersOfOtherWriters(String dict) {
        assertSame(input(withHeader(dict)), PAIR);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            '<U5'          ; (2,)                      ; INVALID_ARGUMENT ; astype
            '<M8[ns]'      ; (1,)                      ; INVALID_ARGUMENT ; astype
            [('a', '<f4')] ; (2,)                      ; INVALID_ARGUMENT ; structured
            '<f4'          ; (2.0,)                    ; MALFORMED        ; header
            '<f4'          ; (3,)                      ; MALFORMED        ; cut short
            '<f4'          ; (1,)                      ; MALFORMED        ; not a .npy file
            '<f4'          ; (4294967296, 4294967296)  ; TOO_LARGE        ; spans
            """)
    void refusesHeaders(String descr, String shape, Code code, String cause) {
        assertProblem(
                () -> input(withHeader("{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + "}")),
                code,
                cause);
    }

    @Test
    void refusesThousandsOfAxes() {
        assertProblem(
                () -> input(
                        withHeader("{'descr': '<f4', 'fortran_order': False, 'shape': (" + "1,".repeat(4900) + ")}")),
                Code.INVALID_ARGUMENT,
                "64 axes");
    }

    @Test
    void readsAnArchiveZippedByHand() {
        assertSame(
                input(Bodies.zip(Map.of(
                        "job/", new byte[0], "job/x.npy", Bodies.npy(PAIR), "__MACOSX/job/._x.npy", new byte[9]))),
                PAIR);
    }

    @Test
    void findsAFlippedBitInAnArchive() {
        byte[] archive = Requests.write(Format.NPZ, "x", PAIR);
        archive[new String(archive, ISO_8859_1).indexOf(new String(Tensors.bytes(PAIR), ISO_8859_1))] ^= 1;
        assertProblem(() -> input(archive), Code.MALFORMED, "checksum");
    }

    @Test
    void refusesAnArchiveOfEndlessEntries() {
        byte[] archive = Bodies.zip(
                IntStream.range(0, 30_000).boxed().collect(Collectors.toMap(index -> "." + index, _ -> new byte[0])));
        assertProblem(() -> input(archive), Code.TOO_LARGE, "directory");
    }

    @Test
    void aFormMixesADocumentWithFilesAndJson() {
        List<Tensor> inputs = Requests.inputs(
                null,
                Bodies.FORM,
                Bodies.form(Map.of(
                        "a",
                        Bodies.npy(PAIR),
                        "b",
                        Bodies.json("{'dtype': 'float32', 'data': [1, 2]}"),
                        "job",
                        Bodies.json("{'op': 'matmul'}"))));
        assertSame(inputs.get(0), PAIR);
        assertSame(inputs.get(1), PAIR);
    }

    @Test
    void aFormNeedsItsBoundary() {
        assertProblem(
                () -> Requests.read("sum", "multipart/form-data", Bodies.form(Map.of("x", Bodies.npy(PAIR)))),
                Code.MALFORMED,
                "boundary");
    }

    private static byte[] withHeader(String dict) {
        return Bodies.join(Bodies.npyHeader(1, dict), Tensors.bytes(PAIR));
    }

    @ParameterizedTest
    @CsvSource({"x, x", "X, X", "x, X", "X, x"})
    void anInputIsNotGivenTwiceInAnyLetterCase(String first, String second) {
        byte[] file = Bodies.npy(Tensors.of(DType.FLOAT64, "1", 1));
        byte[] archive = Bodies.zip(Map.of("a/" + first + ".npy", file, "b/" + second + ".npy", file));
        assertProblem(() -> Requests.input(archive), Code.INVALID_ARGUMENT, "given twice");
    }
}
