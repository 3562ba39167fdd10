package io.warpline.device;

import java.lang.foreign.Linker;

/** Memory from the C library. Unlike an arena's, it is not zeroed first and not capped by the heap's size. */
public final class SystemMemory implements MemorySource {
    private final NativeFunction allocate =
            new NativeFunction(Linker.nativeLinker().defaultLookup(), "aligned_alloc", "l:ll");
    private final NativeFunction free = new NativeFunction(Linker.nativeLinker().defaultLookup(), "free", "v:l");

    @Override
    public long allocate(long sizeBytes) {
        return allocate.call(Frame.ALIGNMENT, Frame.align(sizeBytes));
    }

    @Override
    public void free(long address) {
        free.call(address);
    }
}
