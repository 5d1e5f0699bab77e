package jatlas.maven;

import java.io.IOException;
import java.util.List;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.plugin.BuildPluginManager;
import org.apache.maven.plugin.InvalidPluginDescriptorException;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoNotFoundException;
import org.apache.maven.plugin.PluginDescriptorParsingException;
import org.apache.maven.plugin.PluginManagerException;
import org.apache.maven.plugin.PluginNotFoundException;
import org.apache.maven.plugin.PluginResolutionException;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugin.PluginConfigurationException;
import org.apache.maven.plugin.descriptor.MojoDescriptor;
import org.apache.maven.plugin.descriptor.PluginDescriptor;
import org.codehaus.plexus.PlexusContainer;
import org.codehaus.plexus.classworlds.realm.ClassRealm;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.sisu.Priority;

/** Stands in front of Maven's plugin manager, so that each goal becomes a {@link Step} and none can fail the build. */
@Named
@Singleton
@Priority(100)
public final class StepRunner implements BuildPluginManager {
    private final PlexusContainer container;
    private BuildPluginManager real;

    @Inject
    StepRunner(PlexusContainer container) {
        this.container = container;
    }

    private synchronized BuildPluginManager real() {
        if (real == null) {
            real = Recorder.behind(container, BuildPluginManager.class);
        }
        return real;
    }

    @Override
    public void executeMojo(MavenSession session, MojoExecution execution)
            throws MojoFailureException, MojoExecutionException, PluginConfigurationException, PluginManagerException {
        Module module = Reactor.of(session.getCurrentProject());
        if (Step.running > 0 || module == null) { // A plugin runs another.
            real().executeMojo(session, execution);
            return;
        }
        try {
            Reactor.session = session;
            new Step(module, execution, real()).take();
        } catch (IOException | RuntimeException e) {
            e.printStackTrace(System.out);
            module.addGap(Events.gap("build-problem", "Recording " + execution.getArtifactId(), e), false);
        }
    }

    @Override
    public PluginDescriptor loadPlugin(Plugin plugin, List<RemoteRepository> repositories, RepositorySystemSession session)
            throws PluginNotFoundException, PluginResolutionException, PluginDescriptorParsingException, InvalidPluginDescriptorException {
        return real().loadPlugin(plugin, repositories, session);
    }

    @Override
    public MojoDescriptor getMojoDescriptor(Plugin plugin, String goal, List<RemoteRepository> repositories, RepositorySystemSession session)
            throws PluginNotFoundException, PluginResolutionException, PluginDescriptorParsingException, MojoNotFoundException, InvalidPluginDescriptorException {
        return real().getMojoDescriptor(plugin, goal, repositories, session);
    }

    @Override
    public ClassRealm getPluginRealm(MavenSession session, PluginDescriptor descriptor) throws PluginResolutionException, PluginManagerException {
        return real().getPluginRealm(session, descriptor);
    }
}
