package jatlas.maven;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.maven.artifact.versioning.ComparableVersion;
import org.apache.maven.model.Dependency;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.plugin.BuildPluginManager;
import org.apache.maven.plugin.descriptor.MojoDescriptor;
import org.apache.maven.plugin.descriptor.PluginDescriptor;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Decides which modules are packaged, and takes out of each the goals that cannot alter a compilation. */
final class Plan {
    private final BuildPluginManager plugins;
    private final Map<String, Exception> unloadable = new HashMap<>();

    /** Says which plugin needs a newer Maven, or is null. */
    String tooOld;

    Plan(BuildPluginManager plugins) {
        this.plugins = plugins;
    }

    void make() {
        for (Module module : Reactor.modules()) {
            for (Plugin plugin : module.project.getBuildPlugins()) {
                if (!plugin.getExecutions().isEmpty()) {
                    makersOf(plugin).forEach(Plan::pack);
                }
            }
            for (Module upstream : Reactor.upstream(module, true)) {
                boolean needsDescriptor = isModular(module) && !upstream.project.getPackaging().equals("pom")
                        && (!isModular(upstream) || !goals(upstream, "moditect").isEmpty());
                if (needsDescriptor || shadesMore(upstream)) {
                    pack(upstream);
                }
            }
        }
        // Packaging a module keeps more of its goals, which may need modules before it.
        List<Module> modules = new ArrayList<>(Reactor.modules());
        for (int i = modules.size() - 1; i >= 0; i--) {
            Module module = modules.get(i);
            prune(module);
            for (PluginExecution execution : goals(module, "dependency")) {
                execution.getGoals().forEach(goal -> unpackedBy(module, execution.getConfiguration(), goal).forEach(Plan::pack));
            }
        }
    }

    private static void pack(Module module) {
        module.packaged = true;
        Reactor.upstream(module, true).stream().filter(upstream -> !upstream.project.getPackaging().equals("pom")).forEach(upstream -> upstream.packaged = true);
    }

    private static List<PluginExecution> goals(Module module, String name) {
        Plugin plugin = module.plugin(name);
        return plugin == null ? new ArrayList<>() : plugin.getExecutions();
    }

    static boolean runs(Module module, String name, String id) {
        return goals(module, name).stream().anyMatch(e -> e.getId().equals(id) && Plugins.position(e.getPhase()) >= 0);
    }

    static boolean makesTestJar(Module module) {
        return goals(module, "jar").stream().anyMatch(execution -> execution.getGoals().contains("test-jar")) && isTestJarUsed(module);
    }

    private static boolean isTestJarUsed(Module module) {
        return Reactor.modules().stream().filter(other -> other.packaged).flatMap(other -> other.project.getDependencies().stream())
                .anyMatch(d -> d.getArtifactId().equals(module.project.getArtifactId()) && !"test".equals(d.getScope())
                        && (d.getType().equals("test-jar") || "tests".equals(d.getClassifier())));
    }

    private static boolean isModular(Module module) {
        for (boolean test : new boolean[] {false, true}) {
            for (Path root : module.declaredRoots(test)) {
                if (Files.exists(root.resolve("module-info.java"))) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Reports whether a module's shaded jar has classes that its dependents would not get from its pom. */
    private static boolean shadesMore(Module module) {
        for (PluginExecution execution : goals(module, "shade")) {
            Xpp3Dom configuration = (Xpp3Dom) execution.getConfiguration();
            boolean relocates = configuration != null && configuration.getChild("relocations") != null;
            if (relocates || module.project.getDependencies().stream().anyMatch(d -> d.isOptional() && find(d) == null)) {
                return true;
            }
        }
        return false;
    }

    private static Module find(Dependency dependency) {
        return Reactor.find(dependency.getGroupId(), dependency.getArtifactId(), dependency.getVersion());
    }

    /** Returns the modules that a plugin is made of. */
    static List<Module> makersOf(Plugin plugin) {
        List<Module> makers = plugin.getDependencies().stream().map(Plan::find).collect(Collectors.toList());
        makers.add(Reactor.find(plugin.getGroupId(), plugin.getArtifactId(), plugin.getVersion()));
        String name = Plugins.shortName(plugin.getArtifactId());
        if (!name.matches("compiler|dependency") && !Plugins.isPackaging(name, "")) {
            plugin.getExecutions().forEach(execution -> addNamed((Xpp3Dom) execution.getConfiguration(), makers));
        }
        makers.removeIf(maker -> maker == null || Plugins.isLeftOut(name, ""));
        return makers;
    }

    /** Adds the modules that a configuration names by their coordinates, as it does a plugin of protoc. */
    private static void addNamed(Xpp3Dom node, List<Module> modules) {
        if (node == null) {
            return;
        }
        if (node.getChild("groupId") != null && node.getChild("artifactId") != null) {
            modules.add(Reactor.find(node.getChild("groupId").getValue(), node.getChild("artifactId").getValue(), null));
        }
        for (Xpp3Dom child : node.getChildren()) {
            addNamed(child, modules);
        }
    }

    /** Returns the modules whose artifacts a goal of the dependency plugin copies or unpacks. */
    static List<Module> unpackedBy(Module module, Object configuration, String goal) {
        List<String> names = new ArrayList<>();
        Configuration settings = new Configuration(module, configuration);
        names.addAll(settings.list("artifactItems", null));
        settings.list("includeArtifactIds", null).forEach(list -> names.addAll(Arrays.asList(list.split("\\s*,\\s*"))));
        boolean takesAll = goal.endsWith("-dependencies") && names.isEmpty();
        return (takesAll ? Reactor.upstream(module, true) : Reactor.modules()).stream()
                .filter(other -> other != module && goal.matches("(unpack|copy).*"))
                .filter(other -> takesAll ? !other.project.getPackaging().equals("pom") : names.contains(other.project.getArtifactId()))
                .collect(Collectors.toList());
    }

    private void prune(Module module) {
        int last = Plugins.position(module.packaged ? "package" : "test-compile");
        for (Plugin plugin : module.project.getBuildPlugins()) {
            for (PluginExecution execution : plugin.getExecutions()) {
                if (execution.getGoals().stream().anyMatch(goal -> Plugins.language(Plugins.shortName(plugin.getArtifactId()), goal) != null)) {
                    last = Math.max(last, Plugins.position(execution.getPhase()));
                }
            }
        }
        for (Plugin plugin : module.project.getBuildPlugins()) {
            List<PluginExecution> kept = new ArrayList<>();
            for (PluginExecution execution : plugin.getExecutions()) {
                List<String> goals = new ArrayList<>();
                boolean buildsNoJava = module.otherTools.take(Plugins.shortName(plugin.getArtifactId()), execution);
                for (String goal : execution.getGoals()) {
                    if (!buildsNoJava && keeps(module, plugin, execution, goal, last)) {
                        goals.add(goal);
                    } else if (!execution.getId().startsWith("default-")) {
                        Events.emit("leftOut", plugin.getArtifactId() + ":" + goal);
                    }
                }
                if (!goals.isEmpty()) {
                    PluginExecution copy = execution.clone();
                    copy.setGoals(goals);
                    kept.add(copy);
                }
            }
            plugin.setExecutions(kept);
        }
    }

    private boolean keeps(Module module, Plugin plugin, PluginExecution execution, String goal, int last) {
        String name = Plugins.shortName(plugin.getArtifactId());
        String phase = execution.getPhase();
        String title = plugin.getArtifactId() + ":" + goal;
        boolean isOff = phase != null && phase.matches("none|never|(pre-|post-)?(clean|site)|site-deploy|");
        boolean servesTests = phase != null && phase.matches("process-test-classes|test") && Plugins.language(name, goal) == null
                && (module.packaged || Plugins.isPackaging(name, goal));
        boolean isLate = servesTests || Plugins.position(phase) > last;
        if (isOff || Plugins.isLeftOut(name, goal) || Plugins.isPackaging(name, goal) && !module.packaged || isLate && !Weaving.isPossible(name, goal, phase)
                || goal.equals("test-jar") && !isTestJarUsed(module)) {
            return false;
        }
        if (Weaving.onlyEnhances(module, name, goal, execution)) {
            return leaveUnwoven(module, title);
        }
        // Maven would give up the whole module for a plugin that it cannot load. One of this build is not there yet.
        if (plugin.getVersion() == null || Reactor.find(plugin.getGroupId(), plugin.getArtifactId(), plugin.getVersion()) != null) {
            return !isLate || leaveUnwoven(module, title);
        }
        String id = plugin.getId();
        Exception failure = unloadable.get(id);
        if (failure == null) {
            try {
                PluginDescriptor descriptor = plugins.loadPlugin(plugin, module.project.getRemotePluginRepositories(), Reactor.session.getRepositorySession());
                MojoDescriptor mojo = descriptor.getMojo(goal);
                if (mojo == null) {
                    throw new IllegalArgumentException("It has no goal " + goal);
                }
                phase = phase == null ? mojo.getPhase() : phase;
                isLate |= Plugins.position(phase) > last;
                if (phase == null || isLate && !Weaving.isPossible(name, goal, phase)) {
                    return false;
                }
                if (isLate && !Weaving.isLikely(module, mojo, execution)) {
                    return leaveUnwoven(module, title);
                }
                String least = descriptor.getRequiredMavenVersion();
                String running = Reactor.session.getSystemProperties().getProperty("maven.version").replaceFirst("-.*", "");
                if (least == null || !least.matches("\\d.*") || new ComparableVersion(least).compareTo(new ComparableVersion(running)) <= 0) {
                    if (isLate) {
                        module.lateGoals.add(title + "@" + execution.getId());
                    }
                    return true;
                }
                failure = new IllegalStateException(plugin.getArtifactId() + " requires Maven version " + least);
                tooOld = failure.getMessage();
            } catch (Exception e) {
                failure = e;
                if (!(e instanceof IllegalArgumentException)) {
                    unloadable.put(id, e);
                }
            }
        }
        if (isLate) {
            return leaveUnwoven(module, title);
        }
        // Resources are read where they are.
        if (!name.equals("resources") || goal.equals("copy-resources")) {
            module.addGap(Events.gap("build-problem", plugin.getArtifactId() + ":" + plugin.getVersion(), failure),
                    Plugins.position(phase) > Plugins.position("process-classes") && !module.packaged);
        }
        return false;
    }

    /** Tells of a goal that is not kept, though it may write classes. */
    private static boolean leaveUnwoven(Module module, String title) {
        if (!module.project.getPackaging().equals("pom")) {
            Events.emit("unwoven", title);
        }
        return false;
    }
}
