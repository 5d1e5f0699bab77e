package jatlas.maven;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.codehaus.plexus.util.SelectorUtils;

/** Records one execution of the compiler plugin. Its classes are in its own realm, so they are used by reflection. */
final class JavaCompiler {
    /** The execution that is running, or null. */
    static JavaCompiler current;

    private final Step step;
    private final Module module;
    private Compilation recorded;

    JavaCompiler(Step step) {
        this.step = step;
        module = step.module;
    }

    void record() throws IOException {
        Configuration configuration = step.configuration;
        boolean test = step.isTest();
        module.sawTest |= test;
        module.sawMain |= !test;
        if (!test && configuration.isSet("skipMain", null)) {
            return;
        }
        boolean succeeded = false;
        // The plugin has no such hook from version 4 on.
        if (step.execution.getVersion().matches("[23]\\..*")) {
            // Tests that the build skips are still the project's code. Stale sources alone would not be all.
            step.set("skip", "false");
            step.set("useIncrementalCompilation", "true");
            succeeded = runHooked();
            if (!succeeded && recorded == null && configuration.remove("annotationProcessorPaths")) {
                succeeded = runHooked();
            }
        }
        if (recorded == null) {
            Compilation described = describe(module, configuration, test);
            if (described.sources.isEmpty()) {
                return;
            }
            // It succeeds with no compiler when another language's has compiled the Java too.
            described.work = succeeded ? null : () -> step.attempt() == null ? null : "The compiler plugin failed";
            add(described);
        }
    }

    private boolean runHooked() {
        current = this;
        try {
            return step.run();
        } finally {
            current = null;
        }
    }

    private void add(Compilation compilation) throws IOException {
        String id = step.execution.getExecutionId();
        boolean isFirst = id.startsWith("default-") || !Plan.runs(module, "compiler", compilation.test ? "default-testCompile" : "default-compile");
        String usual = compilation.test ? "test" : "main";
        module.add(compilation, isFirst ? usual : id, id + "-" + step.goal);
        recorded = compilation;
        Processors.provide(compilation);
        Watch.followOptions(module, compilation.args);
        if (module.packaged && (!compilation.test || Plan.makesTestJar(module))) {
            compilation.compile();
        }
        for (Path source : compilation.sources) {
            if (source.endsWith("module-info.java") && !Files.exists(compilation.output.resolve("module-info.class"))) {
                ModuleInfo.write(source, compilation.output);
            }
        }
    }

    /** Puts a stand-in for every compiler into the configured mojo. */
    void hook(Object mojo) throws ReflectiveOperationException {
        current = null;
        for (Class<?> type = mojo.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (field.getName().equals("compilerManager")) {
                    field.setAccessible(true);
                    Object manager = field.get(mojo);
                    // Whichever compiler the build names, javac words the arguments.
                    field.set(mojo, proxy(field.getType(), (self, method, args) -> method.getName().equals("getCompiler")
                            ? standIn(method.getReturnType(), invoke(method, manager, "javac")) : invoke(method, manager, args)));
                }
            }
        }
    }

    private Object standIn(Class<?> type, Object javac) {
        return proxy(type, (self, method, args) -> {
            if (!method.getName().equals("performCompile") && !method.getName().equals("compile")) {
                return invoke(method, javac, args);
            }
            Compilation compilation = read(javac, args[0]);
            compilation.work = () -> compile(javac, method, args[0], compilation.output);
            add(compilation);
            return method.getReturnType() == List.class ? new ArrayList<>() : method.getReturnType().getConstructor().newInstance();
        });
    }

    private Compilation read(Object javac, Object settings) throws Exception {
        Compilation compilation = new Compilation(module, step.isTest());
        compilation.output = Mirror.path(module.project, call(settings, "getOutputLocation").toString());
        compilation.roots.addAll(module.paths((Collection<?>) call(settings, "getSourceLocations")));
        compilation.sources.addAll(module.paths((Collection<?>) call(settings, "getSourceFiles")));
        // Groovy's stubs stand for classes that are recorded themselves.
        compilation.roots.removeIf(root -> root.toString().contains("groovy-stubs"));
        compilation.filtered = !patterns(step.configuration, compilation.test, "Includes").isEmpty()
                || !patterns(step.configuration, compilation.test, "Excludes").isEmpty();
        compilation.args.addAll(Arrays.asList((String[]) call(javac, "createCommandLine", settings)));
        compilation.args.removeIf(arg -> arg == null || arg.endsWith(".java") && new File(arg).isFile());
        for (int i = 1; i < compilation.args.size(); i++) {
            if (compilation.args.get(i - 1).matches("-classpath|-cp|--class-path|--module-path|-p")) {
                compilation.path.addAll(module.paths(Arrays.asList(compilation.args.get(i).split(File.pathSeparator))));
            }
        }
        Object executable = call(settings, "getExecutable");
        if (executable != null && new File(executable.toString()).isFile() && (Boolean) call(settings, "isFork")) {
            Path home = new File(executable.toString()).toPath().toRealPath().getParent().getParent();
            compilation.jdk = Files.exists(home.resolve("release")) ? home : null;
        }
        return compilation;
    }

    /** Compiles for the classes alone, so with none of the checks that could refuse them. */
    private static String compile(Object javac, Method method, Object settings, Path output) throws Exception {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(javac.getClass().getClassLoader());
        try {
            try {
                Collection<?> flags = (Collection<?>) call(settings, "getCustomCompilerArgumentsEntries");
                flags.removeIf(entry -> String.valueOf(((Map.Entry<?, ?>) entry).getKey()).matches("(?s)-Werror|-Xplugin:ErrorProne.*|-Xep.*"));
                // A JVM of its own costs seconds, and is needed only for another JDK or for options to it.
                if (call(settings, "getExecutable") == null && flags.stream().noneMatch(entry -> entry.toString().startsWith("-J"))) {
                    call(settings, "setFork", false);
                }
                call(settings, "setFailOnWarning", false);
            } catch (NoSuchMethodException e) {
                System.out.println("[INFO] This compiler plugin is too old to turn its checks off");
            }
            Files.createDirectories(output);
            Object result = invoke(method, javac, settings);
            for (Object message : (List<?>) (result instanceof List ? result : call(result, "getCompilerMessages"))) {
                if ((Boolean) call(message, "isError")) {
                    return message.toString();
                }
            }
            return null;
        } finally {
            thread.setContextClassLoader(before);
        }
    }

    /** Returns the compilation that a configuration describes, for when the plugin cannot be watched. */
    static Compilation describe(Module module, Configuration configuration, boolean test) {
        Compilation compilation = new Compilation(module, test);
        List<String> roots = configuration.list("compileSourceRoots", null);
        compilation.roots.addAll(roots.isEmpty() ? module.declaredRoots(test) : module.paths(roots));
        List<String> includes = patterns(configuration, test, "Includes");
        List<String> excludes = patterns(configuration, test, "Excludes");
        compilation.filtered = !includes.isEmpty() || !excludes.isEmpty();
        for (Path root : compilation.roots) {
            for (Path source : Mirror.files(root, ".java")) {
                if ((includes.isEmpty() || matches(includes, root.relativize(source))) && !matches(excludes, root.relativize(source))) {
                    compilation.sources.add(source);
                }
            }
        }
        List<String> args = compilation.args;
        compilation.path.addAll(module.dependencies.classpath(test));
        boolean modular = compilation.sources.stream().anyMatch(source -> source.endsWith("module-info.java"));
        Collections.addAll(args, modular ? "--module-path" : "-classpath", Mirror.join(compilation.path), "-s",
                module.target.resolve(test ? "generated-test-sources/test-annotations" : "generated-sources/annotations").toString());
        String release = level(configuration, test, "Release");
        if (release != null) {
            Collections.addAll(args, "--release", release);
        } else if (level(configuration, test, "Source") != null) {
            Collections.addAll(args, "-source", level(configuration, test, "Source"));
        }
        String encoding = configuration.text("encoding", "project.build.sourceEncoding");
        if (encoding != null) {
            Collections.addAll(args, "-encoding", encoding);
        }
        if (configuration.isSet("parameters", "maven.compiler.parameters")) {
            args.add("-parameters");
        }
        if (configuration.isSet("enablePreview", "maven.compiler.enablePreview")) {
            args.add("--enable-preview");
        }
        if (configuration.text("proc", "maven.compiler.proc") != null) {
            args.add("-proc:" + configuration.text("proc", "maven.compiler.proc"));
        }
        if (!configuration.list("annotationProcessors", null).isEmpty()) {
            Collections.addAll(args, "-processor", String.join(",", configuration.list("annotationProcessors", null)));
        }
        List<Path> processors = Processors.resolve(module, configuration);
        if (!processors.isEmpty()) {
            Collections.addAll(args, "-processorpath", Mirror.join(processors));
        }
        args.addAll(configuration.list("compilerArgs", null));
        return compilation;
    }

    private static String level(Configuration configuration, boolean test, String name) {
        String level = test ? configuration.text("test" + name, "maven.compiler.test" + name) : null;
        return level != null ? level : configuration.text(uncapitalized(name), "maven.compiler." + uncapitalized(name));
    }

    private static List<String> patterns(Configuration configuration, boolean test, String name) {
        return configuration.list(test ? "test" + name : uncapitalized(name), null).stream().filter(p -> !p.equals("**/*.java") || name.equals("Excludes"))
                .collect(Collectors.toList());
    }

    private static String uncapitalized(String name) {
        return Character.toLowerCase(name.charAt(0)) + name.substring(1);
    }

    private static boolean matches(List<String> patterns, Path file) {
        return patterns.stream().anyMatch(pattern -> SelectorUtils.matchPath(pattern.replace('/', File.separatorChar), file.toString()));
    }

    private static Object proxy(Class<?> type, InvocationHandler handler) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
    }

    private static Object call(Object target, String name, Object... args) throws Exception {
        for (Method method : target.getClass().getMethods()) {
            if (method.getName().equals(name) && method.getParameterCount() == args.length) {
                return invoke(method, target, args);
            }
        }
        throw new NoSuchMethodException(name);
    }

    private static Object invoke(Method method, Object target, Object... args) throws Exception {
        try {
            return method.invoke(target, args);
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof Exception ? (Exception) e.getCause() : e;
        }
    }
}
