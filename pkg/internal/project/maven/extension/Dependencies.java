package jatlas.maven;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.apache.maven.project.DefaultDependencyResolutionRequest;
import org.apache.maven.project.DependencyResolutionException;
import org.apache.maven.project.DependencyResolutionResult;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.graph.DependencyFilter;
import org.eclipse.aether.graph.DependencyNode;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResolutionException;
import org.eclipse.aether.util.graph.visitor.PreorderNodeListGenerator;

/** A module's dependencies, with an empty jar in place of each that is missing. */
final class Dependencies {
    /** The gap of each stand-in, for all modules, so that a repository is asked once. */
    private static final Map<String, Map<String, Object>> FAILURES = new HashMap<>();
    private static final Set<Path> EMITTED = new HashSet<>();

    private final Module module;
    private final Map<Path, Map<String, Object>> missing = new HashMap<>();
    private List<DependencyNode> nodes;

    Dependencies(Module module) {
        this.module = module;
    }

    private static List<DependencyNode> flatten(DependencyNode root) {
        PreorderNodeListGenerator list = new PreorderNodeListGenerator();
        if (root != null) {
            root.accept(list);
        }
        return list.getNodes();
    }

    void accept(DependencyResolutionResult result) {
        nodes = flatten(result.getDependencyGraph());
    }

    /** Gives a file to every dependency of a resolution that failed. */
    void complete(DependencyResolutionResult result, DependencyFilter filter) {
        RepositorySystemSession repositories = Reactor.session.getRepositorySession();
        for (DependencyNode node : flatten(result.getDependencyGraph())) {
            Artifact artifact = node.getArtifact();
            if (artifact.getFile() != null || filter != null && !filter.accept(node, Collections.emptyList())) {
                continue;
            }
            if (!FAILURES.containsKey(artifact.toString())) {
                try {
                    node.setArtifact(Recorder.repositories.resolveArtifact(repositories, new ArtifactRequest(node)).getArtifact());
                    continue;
                } catch (ArtifactResolutionException e) {
                    Map<String, Object> gap = Events.gap("unresolved-dependency", coordinates(artifact), e);
                    String local = repositories.getLocalRepositoryManager().getPathForLocalArtifact(artifact);
                    gap.put("awaited", artifact.getProperty("localPath", new File(repositories.getLocalRepository().getBasedir(), local).getPath()));
                    FAILURES.put(artifact.toString(), gap);
                }
            }
            Path standIn = module.own("missing").resolve(artifact.getGroupId()).resolve(artifact.getArtifactId() + "-" + artifact.getVersion() + ".jar");
            try {
                Files.createDirectories(standIn.getParent());
                new JarOutputStream(Files.newOutputStream(standIn), new Manifest()).close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            missing.put(standIn, FAILURES.get(artifact.toString()));
            node.setArtifact(artifact.setFile(standIn.toFile()));
        }
        for (Exception e : result.getCollectionErrors()) {
            // A dependency whose pom is missing is still in the graph. One with no version in its range is not.
            if (!(e instanceof org.eclipse.aether.resolution.ArtifactDescriptorException) || missing.isEmpty()) {
                module.addGap(Events.gap("unresolved-dependency", "A dependency", e), false);
            }
        }
    }

    private List<DependencyNode> nodes() {
        if (nodes == null) {
            nodes = Collections.emptyList();
            try {
                Recorder.resolver.resolve(new DefaultDependencyResolutionRequest(module.project, Reactor.session.getRepositorySession()));
            } catch (DependencyResolutionException e) {
                module.addGap(Events.gap("unresolved-dependency", "A dependency", e), false);
            }
        }
        return nodes;
    }

    /** Returns the files of the dependencies that belong on a classpath, in these scopes or, with none, in all. */
    List<Path> files(String... scopes) {
        List<Path> files = new ArrayList<>();
        for (DependencyNode node : nodes()) {
            Artifact artifact = node.getArtifact();
            boolean wanted = scopes.length == 0 || Arrays.asList(scopes).contains(node.getDependency().getScope());
            if (wanted && artifact.getFile() != null && artifact.getExtension().equals("jar")) {
                files.add(artifact.getFile().toPath().normalize());
                Module writer = moduleOf(artifact);
                if (writer != null && writer.packaged) {
                    writer.archives.add(artifact.getFile().toPath().normalize());
                }
            }
        }
        return files;
    }

    /** Returns the classpath that Maven compiles with. */
    List<Path> classpath(boolean test) {
        List<Path> path = new ArrayList<>(Collections.singleton(module.output(test)));
        if (test) {
            path.add(module.output(false));
        }
        path.addAll(test ? files() : files("compile", "provided", "system"));
        return path;
    }

    static Module moduleOf(Artifact artifact) {
        return Reactor.find(artifact.getGroupId(), artifact.getArtifactId(), artifact.getBaseVersion());
    }

    private static String coordinates(Artifact artifact) {
        return artifact.getGroupId() + ":" + artifact.getArtifactId() + ":" + artifact.getBaseVersion();
    }

    /** Says what each file is. */
    void emit() {
        for (DependencyNode node : nodes()) {
            Artifact artifact = node.getArtifact();
            Path file = artifact.getFile() == null ? null : artifact.getFile().toPath().normalize();
            if (file == null || !EMITTED.add(file)) {
                continue;
            }
            Module writer = moduleOf(artifact);
            if (missing.containsKey(file)) {
                Events.emit("artifact", Events.object("path", file, "contents", Collections.emptyList()));
            } else if (writer == null) {
                Events.emit("library", Events.object("path", file, "coordinates", coordinates(artifact)));
            } else if (Files.isRegularFile(file) && artifact.getExtension().equals("jar")) {
                Events.emit("artifact", Archives.describe(writer, artifact.getClassifier(), file, module));
            }
        }
    }

    void emitMissing(Compilation compilation) {
        for (Path element : compilation.path) {
            if (missing.containsKey(element)) {
                Map<String, Object> gap = Events.object("module", module.selector, "compilations", Collections.singleton(compilation.name));
                gap.putAll(missing.get(element));
                Events.emit("gap", gap);
            }
        }
    }
}
