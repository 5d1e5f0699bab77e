package jatlas.maven;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.MavenExecutionException;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.BuildPluginManager;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.PlexusContainer;
import org.codehaus.plexus.component.repository.exception.ComponentLookupException;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResolutionException;

/** The start of the extension: it plans the recording once the poms are read, or fetches one artifact. */
@Named("jatlas")
@Singleton
public final class Recorder extends AbstractMavenLifecycleParticipant {
    static RepositorySystem repositories;
    static LenientResolver resolver;

    private final PlexusContainer container;

    @Inject
    Recorder(PlexusContainer container) {
        this.container = container;
    }

    /** Returns the component that one of ours stands in front of. */
    static <T> T behind(PlexusContainer container, Class<T> role) {
        try {
            for (T component : container.lookupList(role)) {
                if (!component.getClass().getName().startsWith("jatlas.")) {
                    return component;
                }
            }
            throw new IllegalStateException("Maven has no " + role);
        } catch (ComponentLookupException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void afterSessionStart(MavenSession session) {
        Events.emit("loaded", "Maven " + session.getSystemProperties().getProperty("maven.version"));
    }

    @Override
    public void afterProjectsRead(MavenSession session) throws MavenExecutionException {
        try {
            repositories = container.lookup(RepositorySystem.class);
            resolver = new LenientResolver(container);
            resolver.install();
            if (System.getProperty("jatlas.fetch") != null) {
                fetch(session, System.getProperty("jatlas.fetch"), Paths.get(System.getProperty("jatlas.into")));
                throw new MavenExecutionException("Nothing is built, since only an artifact was wanted", (Throwable) null);
            }
            Reactor.read(session);
            Reactor.deleteLeftovers();
            MavenProject current = session.getCurrentProject();
            for (Module module : Reactor.modules()) {
                Events.emit("module", Events.object("selector", module.selector, "name", module.project.getArtifactId(), "dir", module.dir, "outputDir", module.target));
                session.setCurrentProject(module.project);
                TestTasks.emit(module);
            }
            Plan plan = new Plan(container.lookup(BuildPluginManager.class));
            plan.make();
            if (plan.tooOld != null && Boolean.getBoolean("jatlas.mayUpgrade")) {
                Events.emit("gap", Events.object("code", "maven-too-old", "cause", plan.tooOld));
                throw new MavenExecutionException(plan.tooOld, (Throwable) null);
            }
            session.setCurrentProject(current);
        } catch (ComponentLookupException | IllegalAccessException | IOException e) {
            throw new MavenExecutionException("The build cannot be recorded", e);
        }
    }

    /** Tries the repositories of every module. */
    private static void fetch(MavenSession session, String coordinates, Path into) throws IOException {
        ArtifactRequest request = new ArtifactRequest().setArtifact(new DefaultArtifact(coordinates));
        List<MavenProject> projects = session.getProjects();
        projects.stream().flatMap(project -> project.getRemoteProjectRepositories().stream()).distinct().forEach(request::addRepository);
        try {
            Path file = repositories.resolveArtifact(session.getRepositorySession(), request).getArtifact().getFile().toPath();
            Files.copy(file, into.resolve(file.getFileName()));
        } catch (ArtifactResolutionException e) {
            Events.emit("gap", Events.gap("unresolved-dependency", coordinates, e));
        }
    }
}
