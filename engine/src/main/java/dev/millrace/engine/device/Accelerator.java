package dev.millrace.engine.device;

import dev.millrace.engine.ir.Program;

/** A device with memory of its own. The engine decides what crosses and when; the device copies and launches. */
public interface Accelerator extends Device {
    /** Renders a program that has no strings. Its inputs are numbered from zero, without gaps. */
    Code generate(Program program);

    /** Begins one run's use of the device. */
    Session open();

    @Override
    default RemoteKernel compile(Program program) {
        return new RemoteKernel(this, program);
    }

    /** A rendered program. */
    interface Code {
        /** The generated code, for people to read. */
        String listing();

        /** The device memory for constants and scratch space on one unit. */
        long memoryBytes(int lanes, int batchRows);
    }
}
