package jatlas.maven;

import java.util.ArrayList;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;
import org.apache.maven.execution.ProjectExecutionEvent;
import org.apache.maven.execution.ProjectExecutionListener;
import org.apache.maven.plugin.MojoExecutionException;

/** Follows Maven from module to module, and hands the compiler plugin over once it is configured. */
@Named("jatlas")
@Singleton
public final class Listener implements ProjectExecutionListener, MojoExecutionListener {
    Listener() {}

    @Override
    public void beforeProjectExecution(ProjectExecutionEvent event) {
        int done = new ArrayList<>(Reactor.modules()).indexOf(Reactor.of(event.getProject()));
        System.out.println("[jatlas] " + done + "/" + Reactor.modules().size() + " " + event.getProject().getArtifactId());
    }

    @Override
    public void beforeProjectLifecycleExecution(ProjectExecutionEvent event) {}

    @Override
    public void afterProjectExecutionSuccess(ProjectExecutionEvent event) {
        Reactor.of(event.getProject()).finish();
    }

    @Override
    public void afterProjectExecutionFailure(ProjectExecutionEvent event) {
        Module module = Reactor.of(event.getProject());
        module.addGap(Events.gap("build-problem", "", event.getCause()), false);
        // The failure may be that of a plugin that did not compile.
        module.project.getBuildPlugins().forEach(plugin -> Plan.makersOf(plugin).forEach(maker -> module.inputs.addAll(maker.sourceRoots(false))));
        module.finish();
    }

    @Override
    public void beforeMojoExecution(MojoExecutionEvent event) throws MojoExecutionException {
        try {
            if (JavaCompiler.current != null) {
                JavaCompiler.current.hook(event.getMojo());
            }
        } catch (ReflectiveOperationException e) {
            throw new MojoExecutionException("The compiler plugin cannot be watched", e);
        }
    }

    @Override
    public void afterMojoExecutionSuccess(MojoExecutionEvent event) {}

    @Override
    public void afterExecutionFailure(MojoExecutionEvent event) {}
}
