package io.warpline.cuda.compile;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.IOUtils;

/** The files in {@code kernels/}, which the service carries as resources. */
public final class KernelSources {
    private static final Pattern INCLUDE = Pattern.compile("^#include \"(.+)\"", Pattern.MULTILINE);
    private static final Map<String, KernelSources> READ = new ConcurrentHashMap<>();

    private final String text;
    private final SortedMap<String, String> headers = new TreeMap<>();
    private final String digest;

    private KernelSources(String file) {
        this.text = read(file);
        addHeadersOf(text);
        this.digest = DigestUtils.sha256Hex(options() + text + headers);
    }

    /** One file, with the headers that it reaches. */
    public static KernelSources of(String file) {
        return READ.computeIfAbsent(file, KernelSources::new);
    }

    String text() {
        return text;
    }

    /** By name. */
    public Map<String, String> headers() {
        return Collections.unmodifiableMap(headers);
    }

    /** What both of CUDA's compilers must be told of it. {@code formula.cuh} says why it forbids contraction. */
    public List<String> options() {
        return Stream.concat(
                        Stream.of("--std=c++17", "--fmad=" + !headers.containsKey("elementwise/formula.cuh")),
                        SharedConstant.options().stream())
                .toList();
    }

    /** Of its text, its headers and its options. */
    public String digest() {
        return digest;
    }

    private void addHeadersOf(String source) {
        INCLUDE.matcher(source).results().map(include -> include.group(1)).forEach(header -> {
            if (!headers.containsKey(header)) {
                String included = read(header);
                headers.put(header, included);
                addHeadersOf(included);
            }
        });
    }

    private static String read(String file) {
        try {
            return IOUtils.resourceToString("kernels/" + file, UTF_8, KernelSources.class.getClassLoader());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
