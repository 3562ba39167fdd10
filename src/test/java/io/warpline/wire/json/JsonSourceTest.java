package io.warpline.wire.json;

import static io.warpline.testing.Bodies.json;
import static io.warpline.testing.Bodies.text;
import static io.warpline.wire.Requests.assertSame;
import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.NaN;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.job.EncodedTensor;
import io.warpline.tensor.DType;
import io.warpline.tensor.Tensor;
import io.warpline.testing.Tensors;
import java.lang.foreign.MemorySegment;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonSourceTest {
    /** The lengths put a tensor's start at each side of the ends of the parser's buffers. */
    @Test
    void manyTensorsAreScannedOnceEachToBeDecoded() {
        List<String> tensors = IntStream.range(0, 3000)
                .mapToObj(index -> "[" + index + " ".repeat(index % 7) + "]")
                .toList();
        List<JsonSource.Place> places = new ArrayList<>();
        JsonSource.read(MemorySegment.ofArray(text(tensors.toString())), "", json -> {
            json.forEachElement("The body", () -> {
                places.add(json.place());
                json.parser.skipChildren();
            });
            return places;
        });
        Stream<Long> scannedBytes = places.stream()
                .map(place -> place.read(
                        json -> json.parser.skipChildren().currentLocation().getByteOffset()));
        assertThat(scannedBytes.toList())
                .isEqualTo(
                        tensors.stream().map(tensor -> (long) tensor.length()).toList());
    }

    /** A reader that began at the start again would meet what has been overwritten. */
    @ParameterizedTest
    @CsvSource({
        "UTF-8, false",
        "UTF-8, true",
        "UTF-16LE, false",
        "UTF-16LE, true",
        "UTF-16BE, false",
        "UTF-16BE, true",
        "UTF-32LE, false",
        "UTF-32BE, false",
        "UTF-32, true",
        "X-UTF-32LE-BOM, false"
    })
    void aTensorIsDecodedWithoutReadingWhatComesBeforeIt(String encoding, boolean hasMark) {
        Charset charset = Charset.forName(encoding);
        List<String> fields = List.of(
                (hasMark ? "\uFEFF" : "") + "{'\u00E9\uD83D\uDE00':7,",
                "\r\n'long': [" + "1.5, ".repeat(9999) + "1.5],",
                "'typed':{'data':-2e1,'dtype':'int8'},",
                "'word':'-Inf',",
                "'last':[[true],[null]]}");
        List<Tensor> expected = List.of(
                Tensors.of(DType.FLOAT64, "", 7),
                Tensors.of(
                        DType.FLOAT64,
                        "10000",
                        DoubleStream.generate(() -> 1.5).limit(10_000).toArray()),
                Tensors.of(DType.INT8, "", -20),
                Tensors.of(DType.FLOAT64, "", NEGATIVE_INFINITY),
                Tensors.of(DType.FLOAT64, "2 1", 1, NaN));
        MemorySegment body =
                MemorySegment.ofArray(String.join("", fields).replace('\'', '"').getBytes(charset));
        List<EncodedTensor> tensors = new ArrayList<>();
        JsonSource.read(body, "", json -> {
            json.forEachField("The body", _ -> tensors.add((EncodedTensor) JsonTensorReader.describe(json)));
            return tensors;
        });
        assertThat(tensors).hasSameSizeAs(expected);
        for (int index = 0; index < tensors.size(); index++) {
            body.asSlice(0, String.join("", fields.subList(0, index)).getBytes(charset).length)
                    .fill((byte) '!');
            EncodedTensor tensor = tensors.get(index);
            MemorySegment data =
                    tensor.loader().load(tensor.type().dtype(), size -> MemorySegment.ofArray(new byte[(int) size]));
            assertSame(new Tensor(tensor.type(), data), expected.get(index));
        }
    }
}
