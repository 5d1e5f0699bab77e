package jatlas.maven;

import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.maven.model.PluginExecution;

/** The steps of a module that build native code or a front end. They are left out, and so is what fails without them. */
final class OtherTools {
    private static final Pattern PROGRAM = Pattern.compile("executable(=\"|>)(cmake|ninja|cargo|gcc|clang|msbuild|npm|yarn|pnpm|ng|docker)\\b");
    private static final Pattern JAVA = Pattern.compile("generated-(test-)?sources|\\.java\\b");

    private final Module module;
    /** What those steps name in the module's output folder. */
    private final Set<Path> places = new LinkedHashSet<>();

    OtherTools(Module module) {
        this.module = module;
    }

    /** Reports whether an execution is such a step, as its plugin, its programs or its name show, and notes it if so. */
    boolean take(String plugin, PluginExecution execution) {
        String script = String.valueOf(execution.getConfiguration());
        boolean taken = Plugins.runsOtherTool(plugin) || plugin.matches("antrun|exec") && !JAVA.matcher(script).find()
                && (PROGRAM.matcher(script).find() || execution.getId().matches("(.*-)?native(-.*)?") && script.contains("executable"));
        if (taken) {
            places.addAll(placesIn(script));
        }
        return taken;
    }

    /** Reports whether a step only moves files to or from one that was left out. */
    boolean isServedBy(Step step) {
        String script = String.join(" ", step.configuration.texts());
        Set<Path> named = placesIn(script);
        Set<Path> roots = module.sourceRoots(false);
        roots.addAll(module.sourceRoots(true));
        return step.name.matches("antrun|dependency") && !JAVA.matcher(script).find() && overlap(named, places) && !overlap(named, roots);
    }

    private static boolean overlap(Set<Path> some, Set<Path> others) {
        return some.stream().anyMatch(one -> others.stream().anyMatch(other -> one.startsWith(other) || other.startsWith(one)));
    }

    /** Leaves out the folders of classes, which any step may name. */
    private Set<Path> placesIn(String script) {
        Set<Path> found = new LinkedHashSet<>();
        for (Matcher place = Pattern.compile(Pattern.quote(module.target.toString()) + "[/\\\\]([\\w./\\\\-]+)").matcher(script); place.find();) {
            found.add(module.target.resolve(place.group(1)).normalize());
        }
        found.removeIf(path -> module.output(false).startsWith(path) || path.equals(module.output(true)));
        return found;
    }
}
