package jatlas.maven;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipFile;

/**
 * Finds out whether a step alters what is compiled and, if so, what it reads. That is what its configuration names,
 * and what has a new access time, which shows the reads of its child processes too. Where the file system keeps no
 * access times, it is taken to read all that it may.
 */
final class Watch {
    private static final FileTime UNREAD = FileTime.fromMillis(86_400_000);
    static final boolean SEES_READS = seesReads();

    private final Step step;
    private final Module module;
    private final List<Path> classpath;
    private final boolean readsClasses;
    private final PluginCode code;
    /** The build's own jars on the classpath. While they are open, the JVM lists them without reading the disk. */
    private final Map<Path, ZipFile> jars = new HashMap<>();
    private final List<Path> places = new ArrayList<>();
    private final Properties properties = new Properties();
    private final Set<Path> named = new LinkedHashSet<>();
    private final Map<Path, FileTime> modified = new HashMap<>();
    private final Set<Path> read = new LinkedHashSet<>();
    private final Set<Path> written = new LinkedHashSet<>();
    /** The source roots of any module in which it was seen to read Java. */
    private final Set<Path> readRoots = new LinkedHashSet<>();

    Watch(Step step, List<Path> classpath, boolean readsClasses) throws IOException {
        this.step = step;
        this.classpath = classpath;
        this.readsClasses = readsClasses;
        module = step.module;
        code = new PluginCode(step);
        for (Path element : classpath) {
            if (Reactor.writerOf(element) != null && Files.isRegularFile(element) && !jars.containsKey(element)) {
                jars.put(element, new ZipFile(element.toFile()));
            }
        }
        properties.putAll(module.project.getProperties());
        step.configuration.texts().forEach(this::name);
        places.add(module.dir);
        List<Path> others = new ArrayList<>(named);
        others.add(module.target);
        others.addAll(classpath);
        others.stream().filter(path -> Mirror.holds(path) && !path.startsWith(module.dir)).forEach(places::add);
        visit((path, attributes) -> modified.put(path, attributes.lastModifiedTime()));
        if (SEES_READS) {
            for (Path path : modified.keySet()) {
                markUnread(path);
            }
        }
    }

    /** Java keeps a file's other times whole only from version 14 on. */
    private static boolean seesReads() {
        try {
            Path probe = Files.write(Files.createTempFile("read", null), new byte[1]);
            markUnread(probe);
            Files.readAllBytes(probe);
            return wasRead(probe) && Double.parseDouble(System.getProperty("java.specification.version")) >= 14;
        } catch (IOException e) {
            return false;
        }
    }

    static void markUnread(Path path) throws IOException {
        Files.getFileAttributeView(path, BasicFileAttributeView.class).setTimes(null, UNREAD, null);
    }

    static boolean wasRead(Path path) throws IOException {
        return !Files.readAttributes(path, BasicFileAttributes.class).lastAccessTime().equals(UNREAD);
    }

    /** Takes the paths out of a text of the configuration. One that is absolute need not exist yet. */
    private void name(String text) {
        List<String> words = new ArrayList<>(Arrays.asList(text.split("[\\s,;=\"']+|:(?![\\\\])")));
        words.add(text);
        for (String word : words) {
            Path path = Mirror.path(module.project, word.replaceFirst("[/\\\\]?[^/\\\\]*[*?].*", ""));
            if (path != null && Mirror.holds(path) && !module.dir.startsWith(path) && Reactor.modules().stream().noneMatch(m -> m.dir.equals(path))
                    && (Files.exists(path) || word.equals(text) && (word.startsWith(Mirror.BASE.toString()) || word.startsWith("src/")))) {
                named.add(path);
            }
        }
    }

    private interface Visitor {
        void visit(Path path, BasicFileAttributes attributes);
    }

    /** Visits a folder with the times that it had before this visit. */
    private void visit(Visitor visitor) throws IOException {
        Set<Path> skipped = new HashSet<>();
        Reactor.modules().forEach(other -> skipped.add(other.dir));
        for (Path place : places) {
            Files.walkFileTree(place, new SimpleFileVisitor<Path>() {
                @Override
                public FileVisitResult preVisitDirectory(Path dir, BasicFileAttributes attributes) {
                    if (skipped.contains(dir) && !dir.equals(place) || dir.endsWith(".git") || dir.endsWith("node_modules")) {
                        return FileVisitResult.SKIP_SUBTREE;
                    }
                    return visitFile(dir, attributes);
                }

                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                    if (!attributes.isSymbolicLink()) {
                        visitor.visit(file, attributes);
                    }
                    return FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult visitFileFailed(Path file, IOException e) {
                    return FileVisitResult.CONTINUE;
                }
            });
        }
    }

    void end(boolean succeeded) throws IOException {
        visit((path, attributes) -> {
            if (attributes.isRegularFile() && !attributes.lastModifiedTime().equals(modified.get(path))) {
                written.add(path);
            } else if (SEES_READS && modified.containsKey(path) && !attributes.lastAccessTime().equals(UNREAD)) {
                read.add(path);
            }
        });
        List<Path> java = read.stream().filter(file -> file.toString().endsWith(".java")).collect(Collectors.toList());
        Reactor.modules().stream().flatMap(other -> Stream.concat(other.sourceRoots(false).stream(), other.sourceRoots(true).stream()))
                .filter(root -> java.stream().anyMatch(file -> file.startsWith(root))).forEach(readRoots::add);
        code.end();
        for (ZipFile jar : jars.values()) {
            jar.close();
        }
        Set<Path> resources = module.resourceDirs(false);
        resources.addAll(module.resourceDirs(true));
        boolean wroteSources = written.stream().anyMatch(Watch::isSource);
        boolean wroteResources = written.stream().anyMatch(file -> isIn(file, resources) && !isClass(file));
        boolean wroteClasses = addBytecode(false) | addBytecode(true);
        if (wroteSources || wroteResources || !succeeded) {
            addInputs(wroteSources || !succeeded, !succeeded);
            return;
        }
        awaitClasses();
        if (wroteClasses) {
            return;
        }
        addIdle(false);
        addIdle(true);
        module.unread.add(this);
        // A generator with nothing to do may get something, and a property may decide a later step.
        boolean isGenerator = String.valueOf(step.execution.getLifecyclePhase()).matches("generate-(test-)?sources");
        if (isGenerator || !properties.equals(module.project.getProperties())) {
            named.stream().filter(path -> !touchesJava(path) && !written.contains(path)).forEach(module.inputs::add);
        }
    }

    /** Notes the classes that the step wrote to an output, with what it read, and reports whether there are any. */
    private boolean addBytecode(boolean test) throws IOException {
        List<Path> classes = written.stream().filter(file -> isClass(file) && file.startsWith(module.output(test))).collect(Collectors.toList());
        // A step that reads no class can only have copied them, from a library or another module.
        if (classes.isEmpty() || Plugins.readsNoClasses(step.name, step.goal)) {
            return false;
        }
        addStep(test).classes.addAll(classes);
        return true;
    }

    /** Notes a step that looked among an output's classes and wrote none, since an edit may give it work. */
    private void addIdle(boolean test) throws IOException {
        Path output = module.output(test);
        boolean looked = SEES_READS ? read.stream().anyMatch(path -> path.startsWith(output) && (isClass(path) || Files.isDirectory(path)))
                : classpath.contains(output);
        if (readsClasses && looked && module.compilations.stream().anyMatch(c -> c.test == test && c.error == null) && step.isAfterCompiler(test)) {
            addStep(test).idle = true;
        }
    }

    private Bytecode addStep(boolean test) throws IOException {
        Bytecode bytecode = module.bytecode(test);
        bytecode.steps.add(step.title());
        module.declarations.addAll(module.sourceRoots(test));
        Set<Path> others = new LinkedHashSet<>(module.inputs);
        module.inputs.clear();
        addInputs(false, false);
        bytecode.reads.addAll(module.inputs);
        module.inputs.clear();
        module.inputs.addAll(others);
        return bytecode;
    }

    private static boolean isClass(Path file) {
        return file.toString().endsWith(".class");
    }

    /** A step that was given no classes or only some, for an error in their code, may write more once that is mended. */
    private void awaitClasses() {
        for (Compilation compilation : module.compilations) {
            if (readsClasses && compilation.error != null) {
                module.declarations.addAll(compilation.roots);
                compilation.sources.stream().filter(source -> compilation.error.startsWith(source.toString())).forEach(module.inputs::add);
            }
        }
    }

    /** Makes inputs of all that the steps read which wrote to a place in one of the options. */
    static void followOptions(Module module, List<String> args) throws IOException {
        for (Watch earlier : new ArrayList<>(module.unread)) {
            boolean named = args.stream().filter(arg -> arg.startsWith("-A")).flatMap(arg -> Arrays.stream(arg.split("[=,;" + File.pathSeparator + "]")))
                    .anyMatch(word -> word.startsWith(module.target + File.separator) && earlier.written.stream().anyMatch(file -> file.startsWith(word)));
            if (named && module.unread.remove(earlier)) {
                earlier.addInputs(true, false);
            }
        }
    }

    private static boolean isSource(Path file) {
        return file.toString().matches(".*\\.(java|kt|groovy|scala)");
    }

    private static boolean isIn(Path file, Collection<Path> dirs) {
        return dirs.stream().anyMatch(file::startsWith);
    }

    private Set<Path> javaRoots() {
        Set<Path> roots = module.sourceRoots(false);
        roots.addAll(module.sourceRoots(true));
        roots.addAll(readRoots);
        return roots;
    }

    /** Reports whether a path is a folder that holds the Java that is edited, or a part of it. */
    private boolean touchesJava(Path path) {
        return !Files.isRegularFile(path) && javaRoots().stream().anyMatch(root -> root.startsWith(path) || path.startsWith(root));
    }

    private void addInputs(boolean wroteSources, boolean failed) throws IOException {
        Set<Path> inputs = new LinkedHashSet<>(named);
        inputs.addAll(read);
        inputs.removeIf(path -> touchesJava(path) || module.dir.startsWith(path) || written.contains(path));
        // What writes into a folder has not read it.
        inputs.removeIf(path -> !path.startsWith(module.target) && written.stream().anyMatch(file -> file.startsWith(path))
                && read.stream().noneMatch(file -> file.startsWith(path) && Files.isRegularFile(file)) && SEES_READS);
        Set<Path> roots = javaRoots();
        for (Path root : roots) {
            boolean readJava = read.stream().anyMatch(file -> file.startsWith(root) && file.toString().endsWith(".java"));
            if (SEES_READS ? readJava && read.contains(root) : named.stream().anyMatch(path -> path.startsWith(root) && !isIn(path, written))) {
                inputs.add(root);
            }
        }
        // What lists a package and reads its Java would read a new file there too.
        read.stream().filter(file -> file.toString().endsWith(".java") && isIn(file, roots) && read.contains(file.getParent()))
                .forEach(file -> inputs.add(file.getParent()));
        if (!SEES_READS && wroteSources) {
            modified.keySet().stream().filter(path -> path.startsWith(module.dir.resolve("src")) && !touchesJava(path) && !isIn(path, roots)).forEach(inputs::add);
        }
        classpath.forEach(element -> addClasses(element, failed));
        code.addInputs(failed);
        if (step.name.equals("dependency")) {
            Plan.unpackedBy(module, step.configuration.dom, step.goal).forEach(m -> inputs.addAll(Reactor.originsOf(Collections.singleton(m.output(false)), true)));
        }
        inputs.stream().filter(path -> !isIn(path.getParent(), inputs)).forEach(module.inputs::add);
        // What it read may be the work of an earlier step.
        for (Watch earlier : new ArrayList<>(module.unread)) {
            if (earlier.written.stream().anyMatch(file -> SEES_READS ? read.contains(file) : isIn(file, named)) && module.unread.remove(earlier)) {
                earlier.addInputs(true, false);
            }
        }
    }

    /** Adds what an element of the classpath was made from, as far as the step read it. */
    private void addClasses(Path element, boolean failed) {
        Module writer = Reactor.writerOf(element);
        if (writer == null) {
            return;
        }
        List<Path> files = read.stream().filter(file -> file.startsWith(element) && Files.isRegularFile(file)).collect(Collectors.toList());
        List<String> classes = files.stream().map(file -> element.relativize(file).toString()).filter(name -> name.endsWith(".class"))
                .collect(Collectors.toList());
        // It may have missed a class that did not compile. Nothing shows which classes of a jar were read.
        boolean unknown = readsClasses && (!SEES_READS || failed && writer.compilations.stream().anyMatch(c -> c.error != null))
                || files.contains(element) && (step.name.equals("dependency") || !Plugins.readsNoClasses(step.name, step.goal));
        boolean asCompiler = Plugins.readsOnlyDeclarations(step.name, step.goal);
        boolean mayBeListed = jars.containsKey(element);
        if (unknown || mayBeListed || !files.isEmpty()) {
            module.inputs.addAll(Reactor.originsOf(Collections.singleton(element), unknown && !asCompiler));
        }
        if (unknown || mayBeListed && readsClasses || !classes.isEmpty()) {
            module.use(writer, element.startsWith(writer.output(true)), asCompiler ? Collections.emptyList() : classes);
        }
    }
}
