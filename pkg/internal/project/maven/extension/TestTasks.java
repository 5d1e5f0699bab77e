package jatlas.maven;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Reads the executions of Surefire and Failsafe from the effective pom, so that neither need be downloaded. */
final class TestTasks {
    /** Parameters, each with the property that sets it if that has another name. "*" is the runner's name. */
    private static final String[] OPTIONS = ("groups excludedGroups argLine parallel threadCount forkCount reuseForks forkMode jvm "
            + "useUnlimitedThreads perCoreThreadCount dependenciesToScan includeJUnit5Engines=*.includeJUnit5Engines "
            + "excludeJUnit5Engines=*.excludeJUnit5Engines suiteXmlFiles=*.suiteXmlFiles includesFile=*.includesFile "
            + "excludesFile=*.excludesFile runOrder=*.runOrder useModulePath=*.useModulePath workingDirectory=*.workingDirectory").split(" ");

    private TestTasks() {}

    /** The module must be the session's current project. */
    static void emit(Module module) {
        emit(module, "surefire", "test", "test");
        emit(module, "failsafe", "integration-test", "it.test");
    }

    private static void emit(Module module, String runner, String goal, String filter) {
        Plugin plugin = module.plugin(runner);
        for (PluginExecution execution : plugin == null ? Collections.<PluginExecution>emptyList() : plugin.getExecutions()) {
            if (!execution.getGoals().contains(goal)) {
                continue;
            }
            Configuration configuration = new Configuration(module, execution.getConfiguration() != null ? execution.getConfiguration() : plugin.getConfiguration());
            configuration.redirect();
            Map<String, List<String>> options = new TreeMap<>();
            for (String option : OPTIONS) {
                String[] names = option.replace("*", runner).split("=");
                options.put(names[0], configuration.list(names[0], names[names.length - 1]));
            }
            options.put("test", configuration.list("test", filter));
            options.put("properties", pairs(module, configuration.dom.getChild("properties")));
            options.put("systemPropertyVariables", pairs(module, configuration.dom.getChild("systemPropertyVariables")));
            for (String files : Arrays.asList("suiteXmlFiles", "includesFile", "excludesFile")) {
                options.put(files, module.paths(split(options.get(files))).stream().map(TestTasks::inProject).collect(Collectors.toList()));
            }
            options.values().removeIf(List::isEmpty);
            String phase = execution.getPhase() == null ? goal : execution.getPhase();
            boolean disabled = Plugins.position(phase) < 0 || configuration.isSet("skip", "maven.test.skip") || configuration.isSet("skipTests", "skipTests")
                    || configuration.isSet("skipExec", "maven.test.skip.exec") || runner.equals("failsafe") && configuration.isSet("skipITs", "skipITs");
            List<String> classes = configuration.list("testClassesDirectory", null);
            Events.emit("tests", Events.object("module", module.selector, "name", execution.getId(), "runner", runner, "version", plugin.getVersion(),
                    "phase", phase, "disabled", disabled, "includes", split(configuration.list("includes", runner + ".includes")),
                    "excludes", split(configuration.list("excludes", runner + ".excludes")), "options", options,
                    "added", module.paths(split(configuration.list("additionalClasspathElements", "maven.test.additionalClasspath"))),
                    "classes", classes.isEmpty() ? Collections.singleton(module.output(true)) : module.paths(classes)));
        }
    }

    private static String inProject(Path file) {
        return Mirror.holds(file) ? Mirror.confine(Mirror.CHECKOUT).relativize(file).toString().replace('\\', '/') : file.toString();
    }

    private static List<String> split(List<String> lists) {
        List<String> all = new ArrayList<>();
        lists.forEach(list -> Collections.addAll(all, list.startsWith("%regex") ? new String[] {list} : list.split("\\s*,\\s*")));
        return all;
    }

    /** Returns "name=value" for each child, in either of the forms that Maven accepts. */
    private static List<String> pairs(Module module, Xpp3Dom parent) {
        List<String> pairs = new ArrayList<>();
        for (Xpp3Dom child : parent == null ? new Xpp3Dom[0] : parent.getChildren()) {
            Configuration pair = new Configuration(module, child);
            pairs.add(child.getChildCount() > 0 ? pair.text("name", null) + "=" + pair.text("value", null)
                    : child.getName() + "=" + (child.getValue() == null ? "" : child.getValue()));
        }
        return pairs;
    }
}
