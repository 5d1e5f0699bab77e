package jatlas.maven;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.maven.artifact.Artifact;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.resolution.DependencyRequest;
import org.eclipse.aether.resolution.DependencyResolutionException;

/** Finds the annotation processors that the build itself makes, and has them compiled. */
final class Processors {
    private static final String SERVICE = "META-INF/services/javax.annotation.processing.Processor";
    private static final Pattern REGISTERED = Pattern.compile("@(AutoService|MetaInfServices|ServiceProvider)\\b[^{]*Processor");
    private static final Map<Module, Boolean> MAKERS = new HashMap<>();

    private Processors() {}

    /** Puts jars of the really compiled modules on the processor path, which is made if the classpath serves as one. */
    static void provide(Compilation compilation) throws IOException {
        Module module = compilation.module;
        List<String> args = compilation.args;
        if (args.contains("-proc:none")) {
            return;
        }
        int at = Math.max(args.indexOf("-processorpath"), Math.max(args.indexOf("--processor-path"), args.indexOf("--processor-module-path")));
        List<Path> path = new ArrayList<>(at < 0 ? compilation.path : module.paths(Arrays.asList(args.get(at + 1).split(File.pathSeparator))));
        List<Path> built = new ArrayList<>();
        for (Path element : path) {
            Module writer = Reactor.writerOf(element);
            boolean isOwnOutput = element.equals(module.output(compilation.test));
            if (writer != null && !isOwnOutput && (at >= 0 || makesProcessor(writer, args))) {
                built.add(element);
                writer.dependencies.files("compile", "runtime").stream().filter(file -> Reactor.writerOf(file) != null).forEach(built::add);
            }
        }
        if (built.isEmpty()) {
            return;
        }
        Reactor.provide(built, true);
        module.inputs.addAll(Reactor.originsOf(built, true));
        for (Path element : built) {
            Module writer = Reactor.writerOf(element);
            for (Compilation made : writer.compilations) {
                if (made.error != null && !made.test) {
                    Events.emit("gap", Events.object("module", module.selector, "compilations", Collections.singleton(compilation.name),
                            "code", "build-problem", "subject", "Compiling the processor " + writer.selector, "cause", made.error));
                }
            }
            if (Files.isDirectory(element)) {
                Collections.replaceAll(path, element, Archives.of(writer, element));
            }
        }
        path.removeIf(element -> Files.isDirectory(element) && Reactor.writerOf(element) != null);
        if (at < 0) {
            Collections.addAll(args, "-processorpath", Mirror.join(path));
        } else {
            args.set(at + 1, Mirror.join(path));
        }
    }

    private static boolean makesProcessor(Module module, List<String> args) throws IOException {
        int named = args.indexOf("-processor");
        if (named >= 0) {
            return Arrays.stream(args.get(named + 1).split(",")).anyMatch(name -> module.sourceRoots(false).stream()
                    .anyMatch(root -> Files.exists(root.resolve(name.trim().replace('.', '/') + ".java"))));
        }
        if (!MAKERS.containsKey(module)) {
            MAKERS.put(module, module.resourceDirs(false).stream().anyMatch(dir -> Files.exists(dir.resolve(SERVICE))) || registersProcessor(module));
        }
        return MAKERS.get(module);
    }

    /** Reports whether another processor will write the service file, from an annotation. */
    private static boolean registersProcessor(Module module) throws IOException {
        if (module.dependencies.files().stream().anyMatch(file -> file.getFileName().toString().matches(".*(auto-service|metainf-services|bnd).*"))) {
            for (Path source : Mirror.files(module.sourceRoots(false), ".java")) {
                if (REGISTERED.matcher(new String(Files.readAllBytes(source), StandardCharsets.ISO_8859_1)).find()) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Resolves annotationProcessorPaths, as the compiler plugin would. */
    static List<Path> resolve(Module module, Configuration configuration) {
        List<Path> files = new ArrayList<>();
        Xpp3Dom paths = configuration.dom.getChild("annotationProcessorPaths");
        if (paths == null || paths.getChildCount() == 0) {
            return files;
        }
        CollectRequest request = new CollectRequest().setRepositories(module.project.getRemoteProjectRepositories());
        for (Xpp3Dom path : paths.getChildren()) {
            Configuration entry = new Configuration(module, path);
            String group = entry.text("groupId", null);
            String name = entry.text("artifactId", null);
            String version = entry.text("version", null);
            Artifact managed = module.project.getManagedVersionMap().get(group + ":" + name + ":jar");
            request.addDependency(new Dependency(new DefaultArtifact(group, name, entry.text("classifier", null), "jar",
                    version == null && managed != null ? managed.getVersion() : version), "runtime"));
        }
        try {
            Recorder.repositories.resolveDependencies(Reactor.session.getRepositorySession(), new DependencyRequest(request, null))
                    .getArtifactResults().forEach(result -> files.add(result.getArtifact().getFile().toPath()));
        } catch (DependencyResolutionException e) {
            module.addGap(Events.gap("build-problem", "Downloading an annotation processor", e), false);
        }
        return files;
    }
}
