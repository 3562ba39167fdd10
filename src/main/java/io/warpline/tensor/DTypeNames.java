package io.warpline.tensor;

import io.warpline.problem.Names;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The spellings of dtypes: all that NumPy reads on 64-bit Linux, and those of the Open Inference Protocol. */
final class DTypeNames {
    private static final Pattern BYTE_ORDER = Pattern.compile("^[<>=|]");

    /** In any letter case. */
    private static final Map<String, DType> BY_WORD = new HashMap<>();

    /** Letter case counts: {@code b} is int8 and {@code B} is uint8. */
    private static final Map<String, DType> BY_CODE = new HashMap<>();

    static {
        add(DType.BOOL, "? b1", "bool_ bool8");
        add(DType.INT8, "b i1", "byte");
        add(DType.INT16, "h i2", "short");
        add(DType.INT32, "i i4", "intc");
        add(DType.INT64, "l q n p i8", "int int_ intp long longlong");
        add(DType.UINT8, "B u1", "ubyte");
        add(DType.UINT16, "H u2", "ushort");
        add(DType.UINT32, "I u4", "uintc");
        add(DType.UINT64, "L Q N P u8", "uint uintp ulong ulonglong");
        add(DType.FLOAT16, "e f2", "half fp16");
        add(DType.FLOAT32, "f f4", "single fp32");
        add(DType.FLOAT64, "d f8", "double float float_ fp64");
        add(DType.COMPLEX64, "F c8", "csingle singlecomplex");
        add(DType.COMPLEX128, "D c16", "cdouble complex complex_");
    }

    private DTypeNames() {}

    static Optional<DType> lookUp(String name) {
        return Optional.ofNullable(BY_WORD.get(Names.lower(name)))
                .or(() ->
                        Optional.ofNullable(BY_CODE.get(BYTE_ORDER.matcher(name).replaceFirst(""))));
    }

    private static void add(DType dtype, String codes, String words) {
        for (String code : codes.split(" ", -1)) {
            BY_CODE.put(code, dtype);
        }
        for (String word : (dtype.label() + " " + words).split(" ", -1)) {
            BY_WORD.put(word, dtype);
        }
    }
}
