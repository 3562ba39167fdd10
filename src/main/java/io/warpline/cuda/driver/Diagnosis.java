package io.warpline.cuda.driver;

import io.warpline.device.StartupException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import jcuda.driver.CUresult;
import org.jspecify.annotations.Nullable;

/** Decides from what a machine has which CUDA release to use, or else what its operator must do. */
public final class Diagnosis {
    /** The CUDA releases whose libraries are supported, newest first, with the driver branch that each needs. */
    public enum Release {
        CUDA_13(13, 580),
        CUDA_12(12, 525);

        public final int major;
        final int driverBranch;

        Release(int major, int driverBranch) {
            this.major = major;
            this.driverBranch = driverBranch;
        }

        public String cublas() {
            return "libcublas.so." + major;
        }

        public String cufft() {
            return "libcufft.so." + (major - 1);
        }

        public String cusolver() {
            return "libcusolver.so." + (major - 1);
        }

        public String nvrtc() {
            return "libnvrtc.so." + major;
        }

        List<String> missing(Predicate<String> canLoad) {
            return Stream.of(cublas(), cufft(), cusolver(), nvrtc())
                    .filter(canLoad.negate())
                    .toList();
        }
    }

    /**
     * What an installed driver says of itself.
     *
     * @param version the newest CUDA it supports: 12040 for 12.4
     * @param initResult what {@code cuInit} returned
     */
    record DriverReport(int version, int initResult) {}

    private Diagnosis() {}

    /**
     * Returns the version of a driver that works.
     *
     * @param driver null if the driver's library cannot be loaded
     * @throws StartupException with the cause and its remedy
     */
    static int requireDriver(@Nullable DriverReport driver, boolean inContainer) {
        if (driver == null || driver.initResult() == CUresult.CUDA_ERROR_STUB_LIBRARY) {
            throw inContainer
                    ? noGpuAccess()
                    : new StartupException(
                            "No NVIDIA driver is installed: libcuda.so.1 cannot be loaded. Install driver "
                                    + Release.CUDA_12.driverBranch + " or newer.");
        }
        requireWorking(driver, inContainer);
        return driver.version();
    }

    /**
     * Of the releases that both the driver and the libraries allow, returns the one that compiles for the most cards, and of
     * those the newest.
     *
     * @throws StartupException with the cause and its remedy
     */
    public static Release choose(int driverVersion, Predicate<String> canLoad, ToLongFunction<Release> cardsServed) {
        List<Release> supported = Stream.of(Release.values())
                .filter(release -> release.major <= driverVersion / 1000)
                .toList();
        // In this order, so that the large libraries of a release that loses are not loaded.
        Optional<Release> best = supported.stream()
                .sorted(Comparator.comparingLong(cardsServed).reversed())
                .filter(release -> release.missing(canLoad).isEmpty())
                .findFirst();
        if (best.isPresent()) {
            return best.get();
        }
        for (Release release : Release.values()) {
            if (release.missing(canLoad).isEmpty() || (supported.isEmpty() && release == Release.CUDA_12)) {
                throw new StartupException("The NVIDIA driver is too old for the CUDA " + release.major
                        + " libraries: it supports up to CUDA " + versionText(driverVersion) + ". Install driver "
                        + release.driverBranch + " or newer"
                        + (supported.isEmpty() ? "." : ", or the CUDA 12 libraries."));
            }
        }
        Release nearest = Collections.min(
                supported,
                Comparator.comparingInt(release -> release.missing(canLoad).size()));
        throw new StartupException("A CUDA library is missing: " + String.join(", ", nearest.missing(canLoad))
                + " cannot be loaded. Install the CUDA " + nearest.major
                + " libraries, and name their folder in LD_LIBRARY_PATH or their root in CUDA_HOME.");
    }

    public static String versionText(int version) {
        return version / 1000 + "." + version % 1000 / 10;
    }

    private static void requireWorking(DriverReport driver, boolean inContainer) {
        switch (driver.initResult()) {
            case CUresult.CUDA_SUCCESS -> {}
            case CUresult.CUDA_ERROR_NO_DEVICE ->
                throw inContainer
                        ? noGpuAccess()
                        : new StartupException(
                                "The NVIDIA driver sees no GPU. Check nvidia-smi, and that CUDA_VISIBLE_DEVICES hides none.");
            case CUresult.CUDA_ERROR_SYSTEM_DRIVER_MISMATCH ->
                throw new StartupException(
                        "The NVIDIA driver's library and kernel module differ in version. Reboot to finish the driver's upgrade.");
            default ->
                throw new StartupException("The NVIDIA driver does not start: "
                        + CUresult.stringFor(driver.initResult()) + ". Check nvidia-smi and the kernel's log.");
        }
    }

    private static StartupException noGpuAccess() {
        return new StartupException("This container has no GPU access. Start it with --gpus all, which needs the NVIDIA"
                + " Container Toolkit on the host, or on Kubernetes request nvidia.com/gpu. Check too that"
                + " CUDA_VISIBLE_DEVICES hides no GPU.");
    }
}
