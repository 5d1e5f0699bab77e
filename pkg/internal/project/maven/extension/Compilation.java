package jatlas.maven;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One run of a compiler, which for Java takes place only when its classes are needed. */
final class Compilation {
    /** Compiles, and returns the first error or null. */
    interface Work {
        String run() throws Exception;
    }

    final Module module;
    final boolean test;
    final Set<Path> roots = new LinkedHashSet<>();
    final Set<Path> sources = new LinkedHashSet<>();
    /** Every element of its class and module paths. */
    final Set<Path> path = new LinkedHashSet<>();
    final List<String> args = new ArrayList<>();
    String name;
    String language = "java";
    Path jdk;
    Path output;
    Path classes;
    boolean filtered;
    Work work;
    /** Why it could not really be compiled, or null. */
    String error;

    Compilation(Module module, boolean test) {
        this.module = module;
        this.test = test;
        output = module.output(test);
    }

    boolean isJava() {
        return language.equals("java");
    }

    /** Really compiles it, once, after all that it depends on. */
    void compile() {
        Work due = work;
        work = null;
        if (due == null) {
            return;
        }
        module.provide(test, false);
        List<Path> others = new ArrayList<>(path);
        others.remove(module.output(test)); // Its module's compilations run in their own order.
        Reactor.provide(others, true);
        System.out.println("[INFO] Compiling " + name + " of " + module.selector + ", whose classes the build needs");
        try {
            error = due.run();
        } catch (Exception | LinkageError e) {
            error = e.toString();
        }
        if (error != null) {
            System.out.println("[WARNING] " + error);
        }
    }

    Map<String, Object> event() {
        List<Path> runtime = new ArrayList<>();
        runtime.add(module.output(test));
        runtime.add(module.output(false));
        runtime.addAll(test ? module.dependencies.files() : module.dependencies.files("compile", "runtime"));
        return Events.object("module", module.selector, "name", name, "language", language, "test", test, "jdk", jdk, "output", output,
                "classes", classes, "args", args, "roots", roots, "sources", sources, "filtered", filtered, "runtime", runtime);
    }
}
