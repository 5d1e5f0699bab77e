package jatlas.maven;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Runs the compiler of Kotlin, Groovy or Scala, and keeps its classes apart from Java's. */
final class OtherCompiler {
    private OtherCompiler() {}

    static void record(Step step, String language) throws IOException {
        Module module = step.module;
        boolean test = step.isTest();
        String suffix = language.equals("kotlin") ? ".kt" : "." + language;
        Compilation compilation = new Compilation(module, test);
        compilation.language = language;
        compilation.roots.addAll(module.paths(step.configuration.list("sourceDirs", null)));
        if (compilation.roots.isEmpty() || test && compilation.roots.equals(module.declaredRoots(false))) {
            compilation.roots.clear();
            compilation.roots.addAll(module.declaredRoots(test));
            compilation.roots.add(module.dir.resolve(test ? "src/test" : "src/main").resolve(language));
            compilation.roots.addAll(module.paths(step.configuration.list(test ? "testSourceDir" : "sourceDir", null)));
            compilation.roots.addAll(module.paths(step.configuration.list(test ? "testSources" : "sources", null)));
        }
        compilation.roots.removeIf(root -> Mirror.files(root, suffix).isEmpty());
        compilation.sources.addAll(Mirror.files(compilation.roots, suffix));
        if (compilation.sources.isEmpty()) {
            return;
        }
        List<Path> classpath = module.dependencies.classpath(test);
        compilation.path.addAll(classpath);
        Collections.addAll(compilation.args, "-classpath", Mirror.join(classpath));
        Reactor.provide(classpath, true);
        // It reads the declarations of the Java beside it, and of all that it depends on.
        for (Path element : classpath) {
            Module writer = Reactor.writerOf(element);
            if (writer != null) {
                module.use(writer, element.equals(writer.output(true)), Collections.emptyList());
            }
        }

        Map<Path, FileTime> before = new HashMap<>();
        for (Path file : Mirror.files(compilation.output, "")) {
            before.put(file, Files.getLastModifiedTime(file));
        }
        if (!step.run()) {
            module.inputs.addAll(module.sourceRoots(test)); // It may have compiled the Java beside it too.
        }
        String name = (test ? "test-" : "") + language;
        module.add(compilation, name, name + "-" + step.execution.getExecutionId());
        compilation.classes = Files.createDirectories(module.own(compilation.name));
        Set<Path> javaRoots = module.sourceRoots(test);
        javaRoots.removeIf(root -> root.toString().contains("groovy-stubs"));
        for (Path file : Mirror.files(compilation.output, "")) {
            String relative = compilation.output.relativize(file).toString();
            String source = relative.replaceFirst("(\\$[^/\\\\]*)?\\.class$", ".java");
            boolean isJava = javaRoots.stream().anyMatch(root -> Files.exists(root.resolve(source)));
            if (relative.matches(".*\\.(class|kotlin_module|tasty)") && !isJava && !Files.getLastModifiedTime(file).equals(before.get(file))) {
                Path copy = compilation.classes.resolve(relative);
                Files.createDirectories(copy.getParent());
                Files.copy(file, copy, StandardCopyOption.REPLACE_EXISTING);
            }
        }
    }
}
