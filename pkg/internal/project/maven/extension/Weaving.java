package jatlas.maven;

import java.io.File;
import java.util.List;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.plugin.descriptor.MojoDescriptor;
import org.apache.maven.plugin.descriptor.Parameter;

/** Decides which goals run for no other reason than that they may write or rewrite classes. */
final class Weaving {
    private Weaving() {}

    /** Reports whether a goal in a phase that is otherwise left out may alter the classes before they are packaged. */
    static boolean isPossible(String name, String goal, String phase) {
        return Plugins.position(phase) <= Plugins.position("prepare-package") && !Plugins.isPackaging(name, goal) && !Plugins.readsNoClasses(name, goal);
    }

    /** Reports whether a goal is made for the classes or is told where they are. Any other might run tests, or fill a database. */
    static boolean isLikely(Module module, MojoDescriptor mojo, PluginExecution execution) {
        List<String> texts = new Configuration(module, execution.getConfiguration()).texts();
        if (mojo.getParameters() != null) {
            mojo.getParameters().stream().map(Parameter::getDefaultValue).map(String::valueOf).forEach(texts::add);
        }
        return String.valueOf(mojo.getPhase()).matches("(test-)?compile|process-(test-)?classes")
                || !"test".equals(execution.getPhase()) && texts.stream().anyMatch(text -> names(text, module, false) || names(text, module, true));
    }

    private static boolean names(String text, Module module, boolean test) {
        return text.contains(test ? "project.build.testOutputDirectory" : "project.build.outputDirectory")
                || text.replace(File.separatorChar, '/').contains(module.target.getFileName() + "/" + module.output(test).getFileName());
    }

    /**
     * Reports whether a goal is Hibernate's enhancer, and adds no call of the project's code. Its accessors would hide which fields
     * a method writes, and since it reads every class, any edit would leave them stale.
     */
    static boolean onlyEnhances(Module module, String name, String goal, PluginExecution execution) {
        return name.matches("hibernate(-enhance)?") && goal.equals("enhance")
                && !new Configuration(module, execution.getConfiguration()).isSet("enableAssociationManagement", null);
    }
}
