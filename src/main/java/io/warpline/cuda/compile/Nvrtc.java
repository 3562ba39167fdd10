package io.warpline.cuda.compile;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.cuda.driver.Diagnosis;
import io.warpline.cuda.driver.Library;
import io.warpline.cuda.driver.NativeLibraries;
import io.warpline.device.NativeFunction;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Compiles the kernels, which needs no GPU. */
public final class Nvrtc extends Library {
    /** Volta. The kernels index their parameters in place, which older cards cannot. */
    public static final int MIN_ARCHITECTURE = 70;

    private static final int NO_SUCH_STATUS = -1;

    /** Machine code, and the symbol of the kernel in it. */
    public record Binary(String symbol, ByteBuffer cubin) {}

    private final NativeFunction create = bind("nvrtcCreateProgram", "pppipp");
    private final NativeFunction destroy = bind("nvrtcDestroyProgram", "p");
    private final NativeFunction addName = bind("nvrtcAddNameExpression", "lp");
    private final NativeFunction compile = bind("nvrtcCompileProgram", "lip");
    private final NativeFunction logSize = bind("nvrtcGetProgramLogSize", "lp");
    private final NativeFunction log = bind("nvrtcGetProgramLog", "lp");
    private final NativeFunction loweredName = bind("nvrtcGetLoweredName", "lpp");
    private final NativeFunction cubinSize = bind("nvrtcGetCUBINSize", "lp");
    private final NativeFunction cubin = bind("nvrtcGetCUBIN", "lp");

    private Nvrtc(SymbolLookup symbols) {
        super(symbols, NO_SUCH_STATUS);
    }

    /** Empty if the release's compiler is not installed. */
    public static Optional<Nvrtc> open(Diagnosis.Release release) {
        Optional<Nvrtc> nvrtc = NativeLibraries.open(release.nvrtc()).map(Nvrtc::new);
        // NVRTC asks the system's loader for this by name.
        // That loader knows nothing of CUDA_HOME, but finds what is loaded already.
        nvrtc.ifPresent(found -> NativeLibraries.open("libnvrtc-builtins.so." + found.version()));
        return nvrtc;
    }

    /** Beside those of the {@link KernelSources}. */
    public static List<String> options(int architecture) {
        // Without the last, NVRTC takes a generic lambda for host code.
        return List.of("--gpu-architecture=sm_" + architecture, "-default-device");
    }

    public String version() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment major = arena.allocate(JAVA_INT);
            long minor = query(bind("nvrtcVersion", "pp"), major);
            return major.get(JAVA_INT, 0) + "." + minor;
        }
    }

    /** Whether this release compiles our kernels for an architecture, such as 90. */
    public boolean supports(int architecture) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment supported = arena.allocate(JAVA_INT, query(bind("nvrtcGetNumSupportedArchs", "p")));
            call(bind("nvrtcGetSupportedArchs", "p"), supported);
            return architecture >= MIN_ARCHITECTURE
                    && IntStream.of(supported.toArray(JAVA_INT)).anyMatch(each -> each == architecture);
        }
    }

    public Binary compile(KernelName name, int architecture) {
        KernelSources sources = KernelSources.of(name.file());
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment handle = arena.allocate(JAVA_LONG);
            call(
                    create,
                    handle,
                    arena.allocateFrom(sources.text() + name.definitions()),
                    arena.allocateFrom(name.file()),
                    sources.headers().size(),
                    strings(arena, sources.headers().values()),
                    strings(arena, sources.headers().keySet()));
            try {
                return build(arena, handle.get(JAVA_LONG, 0), name, architecture);
            } finally {
                call(destroy, handle);
            }
        }
    }

    private Binary build(Arena arena, long program, KernelName name, int architecture) {
        MemorySegment expression = arena.allocateFrom(name.expression());
        call(addName, program, expression);
        List<String> options = Stream.concat(
                        options(architecture).stream(), KernelSources.of(name.file()).options().stream())
                .toList();

        if (compile.call(program, options.size(), strings(arena, options)) != 0) {
            MemorySegment text = arena.allocate(query(logSize, program));
            call(log, program, text);
            throw new Refusal("Cannot compile " + name.expression() + ": "
                    + text.getString(0).strip());
        }
        MemorySegment code = arena.allocate(query(cubinSize, program));
        call(cubin, program, code);
        return new Binary(
                NativeFunction.textAt(query(loweredName, program, expression)),
                ByteBuffer.wrap(code.toArray(JAVA_BYTE)));
    }

    private static MemorySegment strings(Arena arena, Collection<String> texts) {
        return arena.allocateFrom(
                JAVA_LONG,
                texts.stream()
                        .mapToLong(text -> arena.allocateFrom(text).address())
                        .toArray());
    }
}
