package io.warpline.service.streams;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.Tensor;
import io.warpline.tensor.TensorType;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One key's state as bytes, which is how it lies both in memory and in the changelog. Later releases must be able to read it.
 *
 * <pre>
 *   format (1 byte) | the clock at the key's last record (8) | length of the layout (4) | layout | elements of each tensor
 * </pre>
 *
 * <p>The layout has each tensor's name, dtype and shape, as {@link DataOutputStream} writes them. Elements are little-endian.
 */
final class KeyState {
    private static final byte FORMAT = 1;
    private static final int CLOCK_AT = 1;
    private static final int LAYOUT_LENGTH_AT = CLOCK_AT + Long.BYTES;
    private static final int LAYOUT_AT = LAYOUT_LENGTH_AT + Integer.BYTES;

    @SuppressWarnings("ArrayRecordComponent") // Layouts are never compared.
    private record Layout(List<String> names, List<TensorType> types, byte[] bytes) {}

    private final List<String> names;

    /** Nearly always, one key's is the next one's too. */
    private volatile Layout lastRead = layoutOf(List.of(), List.of());

    private volatile Layout lastWritten = lastRead;

    /** {@code names} are those of a stream's state. */
    KeyState(List<String> names) {
        this.names = names;
    }

    static boolean hasKnownFormat(byte[] state) {
        return state.length >= LAYOUT_AT && state[0] == FORMAT;
    }

    static long clockOf(byte[] state) {
        return ByteBuffer.wrap(state).getLong(CLOCK_AT);
    }

    /** Of a tensor for each name. Throws a {@link Problem} if it would have more than {@code maxBytes}. */
    byte[] write(List<Tensor> tensors, long clockMillis, long maxBytes) {
        List<TensorType> types = new ArrayList<>(tensors.size());
        long dataBytes = 0;
        for (Tensor tensor : tensors) {
            types.add(tensor.type());
            dataBytes += tensor.data().byteSize();
        }
        Layout layout = lastWritten;
        if (!layout.types().equals(types)) {
            layout = layoutOf(names, types);
            lastWritten = layout;
        }
        int offset = LAYOUT_AT + layout.bytes().length;
        if (offset + dataBytes > maxBytes) {
            throw Problem.tooLarge(
                    "The key's state would have %d bytes, and the limit is %d (WARPLINE_KAFKA_MAX_RESULT_SIZE).",
                    offset + dataBytes, maxBytes);
        }
        byte[] state = new byte[Math.toIntExact(offset + dataBytes)];
        ByteBuffer.wrap(state)
                .put(FORMAT)
                .putLong(clockMillis)
                .putInt(layout.bytes().length)
                .put(layout.bytes());
        for (Tensor tensor : tensors) {
            int sizeBytes = (int) tensor.data().byteSize();
            MemorySegment.copy(tensor.data(), JAVA_BYTE, 0, state, offset, sizeBytes);
            offset += sizeBytes;
        }
        return state;
    }

    /** A tensor for each name. It is null if the stream gained that state after the key's last record. */
    @Nullable
    Tensor[] read(byte[] state) {
        int offset = LAYOUT_AT + ByteBuffer.wrap(state).getInt(LAYOUT_LENGTH_AT);
        Layout layout = lastRead;
        if (!Arrays.equals(layout.bytes(), 0, layout.bytes().length, state, LAYOUT_AT, offset)) {
            layout = parse(Arrays.copyOfRange(state, LAYOUT_AT, offset));
            lastRead = layout;
        }
        @Nullable Tensor[] tensors = new Tensor[names.size()];
        MemorySegment data = MemorySegment.ofArray(state);
        for (int index = 0; index < layout.names().size(); index++) {
            TensorType type = layout.types().get(index);
            int place = names.indexOf(layout.names().get(index));
            if (place >= 0) {
                tensors[place] = new Tensor(type, data.asSlice(offset, type.sizeBytes()));
            }
            offset += (int) type.sizeBytes();
        }
        return tensors;
    }

    private static Layout layoutOf(List<String> names, List<TensorType> types) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            for (int index = 0; index < names.size(); index++) {
                out.writeUTF(names.get(index));
                out.writeUTF(types.get(index).dtype().label());
                out.writeByte(types.get(index).shape().rank());
                for (long length : types.get(index).shape().lengths()) {
                    out.writeLong(length);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Layout(names, types, bytes.toByteArray());
    }

    private static Layout parse(byte[] bytes) {
        List<String> names = new ArrayList<>();
        List<TensorType> types = new ArrayList<>();
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes))) {
            while (in.available() > 0) {
                names.add(in.readUTF());
                DType dtype = DType.named(in.readUTF());
                long[] lengths = new long[in.readUnsignedByte()];
                for (int axis = 0; axis < lengths.length; axis++) {
                    lengths[axis] = in.readLong();
                }
                types.add(new TensorType(dtype, Shape.of(lengths)));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Layout(names, types, bytes);
    }
}
