package io.warpline.wire;

import static io.warpline.wire.Requests.assertSame;
import static io.warpline.wire.Requests.input;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.warpline.job.JobRequest;
import io.warpline.job.LinkedRoutine;
import io.warpline.ops.catalogue.Catalogue;
import io.warpline.pipeline.InputType;
import io.warpline.plan.BoundPlan;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Elements;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import io.warpline.testing.Bodies;
import io.warpline.testing.Tensors;
import io.warpline.wire.kserve.InferenceRequest;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class WirePropertiesTest {
    private static final String SEED = "1";

    @Provide
    Arbitrary<Tensor> tensors() {
        return Combinators.combine(
                        Arbitraries.of(DType.ALL),
                        Arbitraries.longs().between(0, 4).array(long[].class).ofMaxSize(4),
                        Arbitraries.longs())
                .as((dtype, lengths, seed) -> {
                    Random random = new Random(seed);
                    Tensor tensor = Tensors.random(random, dtype, Shape.of(lengths));
                    for (long index = 0;
                            !dtype.isInexact() && index < tensor.type().shape().elementCount();
                            index++) {
                        Elements.putInteger(tensor.data(), dtype, index, random.nextLong() >> random.nextInt(64));
                    }
                    return tensor;
                });
    }

    @Property(seed = SEED, tries = 300)
    void npyIsReadInEveryVersionAndByteOrder(
            @ForAll("tensors") Tensor tensor,
            @ForAll @IntRange(min = 1, max = 3) int version,
            @ForAll boolean bigEndian,
            @ForAll boolean fortran) {
        Tensor laidOut = fortran && tensor.type().shape().rank() > 1 ? Tensors.columnMajor(tensor) : tensor;
        byte[] little = Tensors.bytes(tensor);
        byte[] data = new byte[little.length];
        int flip = bigEndian ? tensor.type().dtype().realPart().sizeBytes() - 1 : 0;
        for (int index = 0; index < data.length; index++) {
            data[index] = little[index ^ flip];
        }
        assertSame(
                input(Bodies.join(
                        Bodies.npyHeader(version, Bodies.npyDict(laidOut.type(), bigEndian ? '>' : '<')), data)),
                laidOut);
    }

    @Property(seed = SEED, tries = 300)
    void whatIsWrittenReadsBack(@ForAll("tensors") Tensor tensor) {
        byte[] npy = Requests.write(Format.NPY, "x", tensor);
        assertThat((npy.length - tensor.data().byteSize()) % 64).isZero();
        assertSame(input(npy), tensor);
        assertSame(input(Requests.write(Format.NPZ, "x", tensor)), tensor);
        assertSame(input(writtenAsJson(tensor)), tensor);
    }

    @Property(seed = SEED, tries = 200)
    void aFormKeepsAnyBytes(@ForAll byte[] first, @ForAll("lineEnds") String second) {
        List<Tensor> tensors = Stream.of(first, Bodies.text(second))
                .map(bytes ->
                        new Tensor(new TensorType(DType.UINT8, Shape.of(bytes.length)), MemorySegment.ofArray(bytes)))
                .toList();
        List<Tensor> read = Requests.inputs(
                "matmul",
                Bodies.FORM,
                Bodies.form(Map.of("a", Bodies.npy(tensors.get(0)), "b", Bodies.npy(tensors.get(1)))));
        assertSame(read.get(0), tensors.get(0));
        assertSame(read.get(1), tensors.get(1));
    }

    @Provide
    Arbitrary<String> lineEnds() {
        return Arbitraries.of("\r", "\n", "-", "--edg", "x".repeat(4000))
                .list()
                .ofMaxSize(8)
                .map(parts -> String.join("", parts));
    }

    @Property(seed = SEED, tries = 500)
    void aBodyCutShortIsMalformed(@ForAll("tensors") Tensor tensor, @ForAll Format format, @ForAll long seed) {
        byte[] body = bodyOf(format, tensor);
        // A form is whole without its last line end.
        byte[] cut = Arrays.copyOf(body, new Random(seed).nextInt(body.length - (format == Format.MULTIPART ? 2 : 0)));
        Problem problem = catchThrowableOfType(Problem.class, () -> Requests.inputs("sum", contentType(format), cut));
        assertThat(problem.code()).as(problem.detail()).isEqualTo(Code.MALFORMED);
    }

    @Property(seed = SEED, tries = 5000)
    void aDamagedBodyIsReadOrRefusedAsTheClientsFault(
            @ForAll("tensors") Tensor tensor, @ForAll Format format, @ForAll long seed) {
        byte[] body = damage(bodyOf(format, tensor), seed);
        try {
            assertThat(Requests.inputs("sum", contentType(format), body)).hasSize(1);
        } catch (Problem problem) {
            assertThat(problem.code().status()).isBetween(400, 415);
        }
    }

    @Property(seed = SEED, tries = 5000)
    void aDamagedInferenceRequestIsReadOrRefusedAsTheClientsFault(@ForAll long seed) {
        byte[] header = Bodies.json("""
        {'id': '1', 'parameters': {'complex': true, 'priority': 3, 'timeout': 90}, 'outputs': [{'name': 'result', 'parameters': {'binary_data': true}}],
         'inputs': [{'name': 'a', 'datatype': 'FP32', 'shape': [1, 2], 'parameters': {'binary_data_size': 8}},
                    {'name': 'b', 'datatype': 'FP64', 'shape': [2, 2], 'data': [[1, 2], [3, 4]]}]}""");
        MemorySegment body = MemorySegment.ofArray(damage(Bodies.join(header, new byte[8]), seed));
        try {
            JobRequest job = new InferenceRequest(
                            LinkedRoutine.of(Catalogue.find("add")), Map.of(), body, header.length, false)
                    .job();
            List<InputType> types = job.inputTypes(_ -> null);
            assertThat(IntStream.range(0, types.size())
                            .mapToObj(position -> job.load(
                                    new BoundPlan.Feed(
                                            position, types.get(position).type().dtype()),
                                    Arena.ofAuto()::allocate)))
                    .extracting(MemorySegment::byteSize)
                    .isEqualTo(
                            types.stream().map(type -> type.type().sizeBytes()).toList());
        } catch (Problem problem) {
            assertThat(problem.code().status()).isBetween(400, 415);
        }
    }

    private static byte[] damage(byte[] body, long seed) {
        Random random = new Random(seed);
        String syntax = "[]{}(),:\"'-.e0129 \n";
        for (int hits = random.nextInt(1, 4); hits > 0; hits--) {
            body[random.nextInt(body.length)] =
                    (byte) (random.nextBoolean() ? random.nextInt() : syntax.charAt(random.nextInt(syntax.length())));
        }
        return body;
    }

    private static String contentType(Format format) {
        return format == Format.MULTIPART ? Bodies.FORM : format.mediaType();
    }

    private static byte[] bodyOf(Format format, Tensor tensor) {
        return switch (format) {
            case NPY -> Bodies.npy(tensor);
            case NPZ -> Bodies.zip(Map.of("x.npy", Bodies.npy(tensor)));
            case MULTIPART -> Bodies.form(Map.of("x", Bodies.npy(tensor)));
            case JSON -> writtenAsJson(tensor);
        };
    }

    /** A result's outputs, which are also a request's inputs. */
    private static byte[] writtenAsJson(Tensor tensor) {
        String json = new String(Requests.write(Format.JSON, "x", tensor), UTF_8);
        return Bodies.text(json.substring(json.indexOf("{\"x\""), json.lastIndexOf('}')));
    }
}
