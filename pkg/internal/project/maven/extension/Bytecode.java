package jatlas.maven;

import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** The class files that steps other than compilers wrote or rewrote in one of a module's outputs. */
final class Bytecode {
    final Set<String> steps = new LinkedHashSet<>();
    final Set<Path> classes = new LinkedHashSet<>();
    /** The files and folders that those steps read. */
    final Set<Path> reads = new LinkedHashSet<>();
    /** Says that a step looked at the classes and wrote none. */
    boolean idle;

    /** Returns null if there is no such step. */
    Map<String, Object> event() {
        return steps.isEmpty() ? null : Events.object("steps", steps, "classes", classes, "reads", Module.inCheckout(reads), "idle", idle);
    }
}
