package jatlas.maven;

import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.maven.plugin.PluginManagerException;
import org.apache.maven.plugin.PluginResolutionException;

/**
 * Finds out which of the build's own classes a plugin runs. Maven's JVM logs those that it loads. A jar that anything
 * else reads, such as a child process, counts whole.
 */
final class PluginCode {
    private final Step step;
    /** The modules that the plugin is made of, with those that they need. */
    private final Set<Module> modules = new LinkedHashSet<>();
    /** The jars of those modules that only the plugin's class loader has read. */
    private final Map<Module, Path> jars = new HashMap<>();

    PluginCode(Step step) {
        this.step = step;
        for (Module maker : Plan.makersOf(step.execution.getPlugin())) {
            modules.add(maker);
            maker.dependencies.files("compile", "runtime").forEach(file -> modules.add(Reactor.writerOf(file)));
        }
        modules.remove(null);
        // A shaded jar may hold classes under other names.
        if (Watch.SEES_READS && !modules.isEmpty() && modules.stream().allMatch(module -> module.plugin("shade") == null)) {
            try {
                watchJars();
            } catch (IOException | URISyntaxException | PluginResolutionException | PluginManagerException e) {
                System.out.println("[INFO] All of " + step.execution.getArtifactId() + " counts as run: " + e);
            }
        }
    }

    /** Has the loader open its jars, and puts copies in their place, whose access times then show all other readers. */
    private void watchJars() throws IOException, URISyntaxException, PluginResolutionException, PluginManagerException {
        URLClassLoader loader = step.plugins.getPluginRealm(Reactor.session, step.execution.getMojoDescriptor().getPluginDescriptor());
        Collections.list(loader.findResources("in-no-jar"));
        for (URL url : loader.getURLs()) {
            Path jar = Paths.get(url.toURI()).normalize();
            Module writer = Reactor.writerOf(jar);
            if (writer != null && Files.isRegularFile(jar)) {
                Path copy = Files.copy(jar, jar.resolveSibling(jar.getFileName() + ".copy"), StandardCopyOption.COPY_ATTRIBUTES);
                Watch.markUnread(Files.move(copy, jar, StandardCopyOption.REPLACE_EXISTING));
                jars.put(writer, jar);
            }
        }
    }

    void end() throws IOException {
        for (Path jar : new ArrayList<>(jars.values())) {
            if (Watch.wasRead(jar)) {
                jars.values().remove(jar);
            }
        }
    }

    void addInputs(boolean failed) throws IOException {
        List<String> loaded = jars.isEmpty() || failed ? Collections.emptyList() : loadedClasses();
        for (Module module : modules) {
            Path output = module.output(false);
            boolean known = jars.containsKey(module) && !loaded.isEmpty();
            step.module.inputs.addAll(Reactor.originsOf(Collections.singleton(output), !known));
            step.module.use(module, false, loaded.stream().filter(name -> Files.exists(output.resolve(name))).collect(Collectors.toList()));
        }
    }

    /** Returns the file names of the classes that this JVM has loaded from jars, or none if it keeps no log. */
    private static List<String> loadedClasses() throws IOException {
        Path log = Paths.get(System.getProperty("jatlas.loaded", ""));
        if (!Files.isRegularFile(log)) {
            return Collections.emptyList();
        }
        return Arrays.stream(new String(Files.readAllBytes(log), StandardCharsets.UTF_8).split("\n")).filter(line -> line.contains(" source: file:"))
                .map(line -> line.substring(0, line.indexOf(' ')).replace('.', '/') + ".class").collect(Collectors.toList());
    }
}
