package io.warpline.cuda.library;

import io.warpline.cuda.compile.Nvrtc;
import io.warpline.cuda.driver.Card;
import io.warpline.cuda.driver.Diagnosis;
import io.warpline.cuda.driver.NativeLibraries;
import io.warpline.device.StartupException;
import java.util.Collection;
import java.util.Map;

/** The driver and the libraries that this machine has, loaded. */
public record Installation(
        int driverVersion, Cublas cublas, Cufft cufft, Cusolver cusolver, Eigensolver eigensolver, Nvrtc nvrtc) {
    /** Loads the release that suits these cards best, or throws a {@link StartupException} that says what is wrong. */
    public static Installation load(int driverVersion, Collection<Card> cards) {
        Diagnosis.Release release = Diagnosis.choose(
                driverVersion,
                name -> NativeLibraries.open(name).isPresent(),
                each -> Nvrtc.open(each)
                        .map(nvrtc -> cards.stream()
                                .filter(card -> nvrtc.supports(card.architecture()))
                                .count())
                        .orElse(0L));
        return new Installation(
                driverVersion,
                new Cublas(NativeLibraries.open(release.cublas()).orElseThrow()),
                new Cufft(NativeLibraries.open(release.cufft()).orElseThrow()),
                new Cusolver(NativeLibraries.open(release.cusolver()).orElseThrow()),
                new Eigensolver(NativeLibraries.open(release.cusolver()).orElseThrow()),
                Nvrtc.open(release).orElseThrow());
    }

    public Map<String, String> versions() {
        return Map.of(
                "driver", Diagnosis.versionText(driverVersion),
                "cublas", cublas.version(),
                "cufft", cufft.version(),
                "cusolver", cusolver.version(),
                "nvrtc", nvrtc.version());
    }
}
