package jatlas.maven;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.BuildPluginManager;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;

/** One goal of one plugin in one module. */
final class Step {
    /** How many goals are running. One that was put off may run within another. */
    static int running;

    final Module module;
    final MojoExecution execution;
    final Configuration configuration;
    final String name;
    final String goal;
    final BuildPluginManager plugins;

    Step(Module module, MojoExecution execution, BuildPluginManager plugins) {
        this.module = module;
        this.execution = execution;
        this.plugins = plugins;
        name = Plugins.shortName(execution.getArtifactId());
        goal = execution.getGoal();
        configuration = new Configuration(module, execution.getConfiguration(), execution);
    }

    /** Reports whether it can alter only the tests. */
    boolean isTest() {
        if (Plugins.language(name, goal) != null || name.equals("resources") && !goal.equals("copy-resources")) {
            return goal.matches("test.*|.*Tests");
        }
        return Plugins.position(execution.getLifecyclePhase()) > Plugins.position("process-classes");
    }

    String title() {
        return execution.getArtifactId() + ":" + goal;
    }

    /** Reports whether it comes where a step would that works on the classes of the main code, or of the tests. */
    boolean isAfterCompiler(boolean test) {
        int position = Plugins.position(execution.getLifecyclePhase());
        return isLate() || position >= Plugins.position(test ? "test-compile" : "compile")
                && position <= Plugins.position(test ? "process-test-classes" : "process-classes");
    }

    private boolean isLate() {
        return module.lateGoals.contains(title() + "@" + execution.getExecutionId());
    }

    /** Sets a parameter, if this version of the plugin has it. */
    void set(String parameter, String value) {
        if (execution.getMojoDescriptor().getParameterMap().containsKey(parameter)) {
            configuration.set(parameter, value);
        }
    }

    /** Records the step, runs it or puts it off. */
    void take() throws IOException {
        configuration.redirect();
        String language = Plugins.language(name, goal);
        if ("java".equals(language)) {
            if ("groovy-eclipse-compiler".equals(configuration.text("compilerId", null))) {
                OtherCompiler.record(this, "groovy");
            }
            new JavaCompiler(this).record();
        } else if (language != null) {
            OtherCompiler.record(this, language);
        } else if (name.equals("resources") && execution.getExecutionId().startsWith("default-") && !module.packaged) {
            module.copies.add(this);
        } else if (Plugins.isPackaging(name, goal) || name.equals("build-helper") || name.equals("resources") && !goal.equals("copy-resources")) {
            set("createDependencyReducedPom", "false");
            run();
        } else {
            watch();
        }
    }

    private void watch() throws IOException {
        boolean seesPath = execution.getMojoDescriptor().getDependencyResolutionRequired() != null;
        boolean readsClasses = seesPath && !Plugins.readsNoClasses(name, goal);
        if (name.equals("antrun") || name.equals("exec") && goal.equals("exec")) {
            readsClasses = configuration.texts().stream().anyMatch(text -> text.matches("(?is).*class_?path.*|-cp|-p|--module-path"));
        }
        // The phase is meant for what works on the classes.
        readsClasses |= "process-classes".equals(execution.getLifecyclePhase()) && !Plugins.readsNoClasses(name, goal) || isLate();
        List<Path> path = seesPath || isLate() ? module.dependencies.classpath(isTest()) : Collections.singletonList(module.output(false));
        Reactor.provide(path, readsClasses);
        Watch watch = new Watch(this, path, readsClasses);
        boolean succeeded = run();
        watch.end(succeeded);
        // Its gap is only of the compilations that follow.
        if (!succeeded && readsClasses && (isAfterCompiler(false) || isAfterCompiler(true))) {
            Events.emit("unwoven", title());
        }
    }

    /** Runs it, and reports whether it succeeded. A failure is a gap, unless it follows from what was left out. */
    boolean run() {
        Throwable failure = attempt();
        if (failure != null && module.otherTools.isServedBy(this)) {
            System.out.println("[INFO] " + execution + " needs a step that was left out: " + failure);
            Events.emit("leftOut", title());
            return true;
        }
        if (failure != null) {
            System.out.println("[ERROR] " + execution + " failed in " + module.selector);
            failure.printStackTrace(System.out);
            module.addGap(Events.gap("build-problem", title(), failure), isTest());
        }
        return failure == null;
    }

    /** Runs it, even after Maven has gone on to another module, and returns its failure or null. */
    Throwable attempt() {
        MavenSession session = Reactor.session;
        MavenProject current = session.getCurrentProject();
        session.setCurrentProject(module.project);
        running++;
        try {
            execution.setConfiguration(configuration.dom);
            plugins.executeMojo(session, execution);
            return null;
        } catch (Exception | LinkageError | AssertionError | StackOverflowError e) {
            return e;
        } finally {
            running--;
            session.setCurrentProject(current);
        }
    }
}
