package jatlas.maven;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.Resource;
import org.apache.maven.project.MavenProject;

/** What has been learned of one project of the reactor. */
final class Module {
    final MavenProject project;
    final String selector;
    final Path dir;
    final Path target;
    final List<Compilation> compilations = new ArrayList<>();
    final Dependencies dependencies = new Dependencies(this);
    final OtherTools otherTools = new OtherTools(this);
    /** The steps that copy resources, until something needs them. */
    final List<Step> copies = new ArrayList<>();
    /** The goals after the tests' compiler that run for the classes that they may write, as artifact:goal@execution. */
    final Set<String> lateGoals = new LinkedHashSet<>();
    /** The steps that wrote files which nothing has been seen to read. */
    final List<Watch> unread = new ArrayList<>();
    /** The places from which other modules got its packaged artifacts. */
    final Set<Path> archives = new LinkedHashSet<>();
    final Set<Path> inputs = new LinkedHashSet<>();
    /** The inputs whose Java counts only by its declarations. */
    final Set<Path> declarations = new LinkedHashSet<>();
    /** Says that it is really compiled and packaged, since another module needs that. */
    boolean packaged;
    /** Says that the compiler plugin was asked for its main code, and for its tests. */
    boolean sawMain;
    boolean sawTest;
    boolean finished;

    private final Bytecode mainBytecode = new Bytecode();
    private final Bytecode testBytecode = new Bytecode();
    private final List<Gap> gaps = new ArrayList<>();

    /** A gap affects the compilations from a position on, or only those of tests among them. */
    private static final class Gap {
        Map<String, Object> event;
        int from;
        boolean testsOnly;
    }

    Module(MavenProject project) {
        this.project = project;
        selector = project.getGroupId() + ":" + project.getArtifactId();
        dir = project.getBasedir().toPath().normalize();
        target = Mirror.path(project, project.getBuild().getDirectory());
    }

    Path output(boolean test) {
        return Mirror.path(project, test ? project.getBuild().getTestOutputDirectory() : project.getBuild().getOutputDirectory());
    }

    Bytecode bytecode(boolean test) {
        return test ? testBytecode : mainBytecode;
    }

    /** Returns a place for a file of our own. */
    Path own(String name) {
        return target.resolve("jatlas").resolve(name.replaceAll("[^\\w.-]", "_"));
    }

    /** Returns the plugin with this short name, or null. */
    Plugin plugin(String name) {
        return project.getBuildPlugins().stream().filter(p -> Plugins.shortName(p.getArtifactId()).equals(name)).findFirst().orElse(null);
    }

    Set<Path> paths(Collection<?> names) {
        Set<Path> paths = new LinkedHashSet<>();
        for (Object name : names) {
            paths.add(Mirror.path(project, Mirror.redirect(name.toString())));
        }
        paths.remove(null);
        return paths;
    }

    Set<Path> declaredRoots(boolean test) {
        return paths(test ? project.getTestCompileSourceRoots() : project.getCompileSourceRoots());
    }

    /** Returns the roots that the pom declares, and those that the compilations so far had. */
    Set<Path> sourceRoots(boolean test) {
        Set<Path> roots = declaredRoots(test);
        compilations.stream().filter(c -> c.test == test).forEach(c -> roots.addAll(c.roots));
        return roots;
    }

    private List<Resource> resources(boolean test) {
        return (test ? project.getTestResources() : project.getResources()).stream().filter(r -> r.getDirectory() != null).collect(Collectors.toList());
    }

    /** Leaves out a folder that holds the module, such as one that a licence is copied from. */
    Set<Path> resourceDirs(boolean test) {
        Set<Path> dirs = paths(resources(test).stream().map(Resource::getDirectory).collect(Collectors.toList()));
        dirs.removeIf(dir::startsWith);
        return dirs;
    }

    void provide(boolean test, boolean classes) {
        for (Step copy : new ArrayList<>(copies)) {
            if (copy.isTest() == test && copies.remove(copy)) {
                copy.run();
            }
        }
        for (Compilation compilation : compilations) {
            if (classes && compilation.test == test) {
                compilation.compile();
            }
        }
    }

    /**
     * Notes that a step was compiled against another module's output, and ran or read these classes of it. Only their
     * sources count whole. The others may have given them constants.
     */
    void use(Module writer, boolean test, Collection<String> classFiles) {
        Set<Path> roots = writer.sourceRoots(test);
        declarations.addAll(roots);
        // An error in any method costs classes.
        if (writer.compilations.stream().anyMatch(c -> c.test == test && c.error != null)) {
            inputs.addAll(roots);
        }
        for (String classFile : classFiles) {
            String name = classFile.replaceFirst("(\\$[^/\\\\]*)?\\.class$", ".java");
            List<Path> sources = roots.stream().map(root -> root.resolve(name)).filter(Files::exists).collect(Collectors.toList());
            inputs.addAll(sources.isEmpty() ? roots : sources);
        }
    }

    /** Notes a gap in the compilations that are still to come. */
    void addGap(Map<String, Object> event, boolean testsOnly) {
        Gap gap = new Gap();
        gap.event = event;
        gap.from = finished ? 0 : compilations.size();
        gap.testsOnly = testsOnly;
        gaps.add(gap);
        if (finished) {
            emit(gap);
        }
    }

    /** Adds a compilation, under the first of these names that is free. */
    void add(Compilation compilation, String... names) {
        for (String name : names) {
            compilation.name = name;
            if (compilations.stream().noneMatch(c -> c.name.equals(name))) {
                compilations.add(compilation);
                return;
            }
        }
        // A forked lifecycle runs an execution a second time.
        compilations.replaceAll(c -> c.name.equals(compilation.name) ? compilation : c);
    }

    /** Emits all that is known of the module, once Maven is done with it. */
    void finish() {
        if (finished) {
            return;
        }
        if (!project.getPackaging().equals("pom")) {
            describeUnseen(false, sawMain);
            describeUnseen(true, sawTest);
        }
        finished = true;
        if (!compilations.isEmpty()) {
            dependencies.emit();
        }
        // Other languages come first, since Java sees their classes or stubs of them.
        List<Compilation> ordered = new ArrayList<>(compilations);
        ordered.sort((a, b) -> a.test != b.test ? Boolean.compare(a.test, b.test) : Boolean.compare(a.isJava(), b.isJava()));
        for (Compilation compilation : ordered) {
            Map<String, Object> event = compilation.event();
            if (compilation.name.equals(compilation.test ? "test" : "main")) {
                event.put("resources", resourceEvents(compilation.test));
                event.put("bytecode", bytecode(compilation.test).event());
            }
            Events.emit("compilation", event);
            dependencies.emitMissing(compilation);
        }
        gaps.forEach(this::emit);
        emitInputs("inputs", inputs);
        emitInputs("declarations", declarations);
    }

    /** Describes from the pom what the compiler plugin never came to, and gives resources and gaps a compilation. */
    private void describeUnseen(boolean test, boolean seen) {
        String name = test ? "test" : "main";
        if (compilations.stream().anyMatch(c -> c.name.equals(name))) {
            return;
        }
        boolean hasSources = !seen && !Mirror.files(declaredRoots(test), ".java").isEmpty();
        if (hasSources || resourceDirs(test).stream().anyMatch(Files::isDirectory) || !test && !gaps.isEmpty() || !bytecode(test).classes.isEmpty()) {
            Plugin plugin = plugin("compiler");
            Compilation compilation = JavaCompiler.describe(this, new Configuration(this, plugin == null ? null : plugin.getConfiguration()), test);
            if (!hasSources) {
                compilation.sources.clear();
            }
            add(compilation, name);
        }
    }

    private List<Object> resourceEvents(boolean test) {
        List<Object> events = new ArrayList<>();
        Set<Path> wanted = resourceDirs(test);
        for (Resource resource : resources(test)) {
            Path from = Mirror.path(project, Mirror.redirect(resource.getDirectory()));
            Path to = output(test).resolve(resource.getTargetPath() == null ? "" : resource.getTargetPath()).normalize();
            if (to.startsWith(output(test)) && wanted.remove(from)) {
                events.add(Events.object("dir", from, "target", output(test).relativize(to).toString().replace('\\', '/')));
            }
        }
        return events;
    }

    private void emit(Gap gap) {
        List<String> names = compilations.stream().skip(gap.from).filter(c -> c.test || !gap.testsOnly).map(c -> c.name).collect(Collectors.toList());
        // What fails after the last compilation matters only to those who need the artifact.
        if (!names.isEmpty() || packaged) {
            gap.event.putAll(Events.object("module", selector, "compilations", names));
            Events.emit("gap", gap.event);
        }
    }

    private static void emitInputs(String kind, Set<Path> places) {
        if (!inCheckout(places).isEmpty()) {
            Events.emit(kind, places);
        }
    }

    /** Takes out the places that the build writes or that are not the mirror's, and returns the rest. */
    static Set<Path> inCheckout(Set<Path> places) {
        for (Module module : Reactor.modules()) {
            if (!module.dir.startsWith(module.target)) {
                places.removeIf(input -> input.startsWith(module.target));
            }
        }
        places.removeIf(input -> !Mirror.holds(input) || Reactor.writerOf(input) != null);
        return places;
    }
}
