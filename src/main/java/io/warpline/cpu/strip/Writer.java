package io.warpline.cpu.strip;

import io.warpline.cpu.compile.Input;
import io.warpline.cpu.compile.Kernel;
import io.warpline.cpu.runtime.Apart;
import io.warpline.device.Frame;
import io.warpline.plan.Buffer;

/** One thread's way from some registers of words to a strip of the target, which is a grid's last operand. */
final class Writer {
    private final Transfer transfer;
    private final int operand;

    Writer(Object[] words, Buffer target, Frame frame, Grid grid) {
        this.transfer = new Transfer(frame, target, words);
        this.operand = grid.origins().length - 1;
    }

    void write(Strip strip) {
        Apart.run(() -> transfer.write(strip.offset(operand), strip.pattern(operand)));
    }

    /** The same for a fold's numbers, which a {@linkplain Kernel#converting converting} kernel first rounds. */
    static final class OfNumbers {
        private final Kernel kernel;
        private final Object[] registers;
        private final Object[] words;
        private final Writer writer;

        OfNumbers(Kernel kernel, Buffer target, Frame frame, Grid grid) {
            this.kernel = kernel;
            this.registers = kernel.newRegisters(grid.capacity());
            this.words = kernel.resultsIn(registers);
            this.writer = new Writer(words, target, frame, grid);
        }

        void write(Object[] parts, Strip strip) {
            for (int index = 0; index < kernel.inputs().size(); index++) {
                registers[index] = parts[((Input.Numbers) kernel.inputs().get(index)).part()];
            }
            kernel.run(registers, strip.count());
            System.arraycopy(kernel.resultsIn(registers), 0, words, 0, words.length);
            writer.write(strip);
        }
    }
}
