package io.warpline.cpu.strip;

import io.warpline.cpu.compile.Input;
import io.warpline.cpu.compile.Kernel;
import io.warpline.device.Frame;
import io.warpline.plan.Buffer;

/** One thread's way from some registers of words to a strip of the target, which is a grid's last operand. */
final class Writer {
    private final Transfer transfer;
    private final int operand;

    Writer(Object[] words, Buffer target, Frame frame, Grid grid) {
        this.transfer = new Transfer(frame, target, words[0]);
        this.operand = grid.origins().length - 1;
        connect(words);
    }

    /** These are the registers that it writes from now on. */
    private void connect(Object[] words) {
        for (int part = 0; part < words.length; part++) {
            transfer.connect(part, words[part]);
        }
    }

    void write(Strip strip) {
        transfer.write(strip.offset(operand), strip.pattern(operand));
    }

    /** The same for a fold's numbers, which a {@linkplain Kernel#converting converting} kernel first rounds. */
    static final class OfNumbers {
        private final Kernel kernel;
        private final Object[] registers;
        private final Writer writer;

        OfNumbers(Kernel kernel, Buffer target, Frame frame, Grid grid) {
            this.kernel = kernel;
            this.registers = kernel.newRegisters(grid.capacity());
            this.writer = new Writer(kernel.resultsIn(registers), target, frame, grid);
        }

        void write(Object[] parts, Strip strip) {
            for (int index = 0; index < kernel.inputs().size(); index++) {
                registers[index] = parts[((Input.Numbers) kernel.inputs().get(index)).part()];
            }
            kernel.run(registers, strip.count());
            writer.connect(kernel.resultsIn(registers));
            writer.write(strip);
        }
    }
}
