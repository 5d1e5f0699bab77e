package jatlas.maven;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.MavenProject;

/** The modules of the one build that this JVM runs, on one thread. */
final class Reactor {
    private static final Map<String, Module> MODULES = new LinkedHashMap<>();

    static MavenSession session;

    private Reactor() {}

    static void read(MavenSession started) {
        session = started;
        for (MavenProject project : session.getProjects()) {
            Mirror.adopt(project);
            Module module = new Module(project);
            MODULES.put(module.selector + ":" + project.getVersion(), module);
        }
    }

    static Collection<Module> modules() {
        return MODULES.values();
    }

    /** Returns the module with these coordinates, or null. A version of null matches any. */
    static Module find(String group, String artifact, String version) {
        if (version != null) {
            return MODULES.get(group + ":" + artifact + ":" + version);
        }
        return modules().stream().filter(m -> m.selector.equals(group + ":" + artifact)).findFirst().orElse(null);
    }

    static Module of(MavenProject project) {
        return project == null ? null : find(project.getGroupId(), project.getArtifactId(), project.getVersion());
    }

    /** Returns the module that wrote a file of classes or an archive, or null. */
    static Module writerOf(Path path) {
        if (Mirror.holds(path)) {
            for (Module module : modules()) {
                if (path.startsWith(module.output(false)) || path.startsWith(module.output(true))
                        || module.target.equals(path.getParent()) || module.archives.contains(path)) {
                    return module;
                }
            }
        }
        return null;
    }

    static List<Module> upstream(Module module, boolean transitive) {
        List<Module> upstream = new ArrayList<>();
        for (MavenProject project : session.getProjectDependencyGraph().getUpstreamProjects(module.project, transitive)) {
            if (of(project) != null) {
                upstream.add(of(project));
            }
        }
        return upstream;
    }

    /** Does the work that was put off for the outputs on a path: copying resources and, if asked, compiling. */
    static void provide(Collection<Path> path, boolean classes) {
        for (Path element : path) {
            Module module = writerOf(element);
            if (module != null) {
                module.provide(element.startsWith(module.output(true)), classes);
            }
        }
    }

    /** Returns the folders that the outputs on a path are made from. */
    static Set<Path> originsOf(Collection<Path> path, boolean classes) {
        Set<Path> origins = new LinkedHashSet<>();
        for (Path element : path) {
            Module module = writerOf(element);
            if (module != null) {
                boolean test = element.startsWith(module.output(true));
                origins.addAll(module.resourceDirs(test));
                if (classes) {
                    origins.addAll(module.sourceRoots(test));
                }
            }
        }
        return origins;
    }

    /**
     * Deletes what earlier runs wrote, so that nothing is up to date and no generated file outlives its input.
     * It waits until the poms are read, since the last recording stays in use if they cannot be.
     */
    static void deleteLeftovers() throws IOException {
        for (String line : Files.readAllLines(Paths.get(System.getProperty("jatlas.leftovers")))) {
            Path path = Paths.get(line);
            // A folder comes after its files, and stays if it still holds one.
            if (Mirror.holds(path)) {
                path.toFile().delete();
            }
        }
    }
}
