package jatlas.maven;

import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.project.DependencyResolutionException;
import org.apache.maven.project.DependencyResolutionRequest;
import org.apache.maven.project.DependencyResolutionResult;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.codehaus.plexus.PlexusContainer;
import org.eclipse.sisu.Priority;

/** Stands in front of Maven's resolver, so that a missing library does not end a module. */
@Named
@Singleton
@Priority(100)
public final class LenientResolver implements ProjectDependenciesResolver {
    private final PlexusContainer container;

    @Inject
    LenientResolver(PlexusContainer container) {
        this.container = container;
    }

    @Override
    public DependencyResolutionResult resolve(DependencyResolutionRequest request) throws DependencyResolutionException {
        ProjectDependenciesResolver real = Recorder.behind(container, ProjectDependenciesResolver.class);
        Module module = Reactor.of(request.getMavenProject());
        // What a plugin resolves for itself is its own affair.
        if (module == null || module.dependencies.isResolved() && Step.running > 0) {
            return real.resolve(request);
        }
        DependencyResolutionResult result;
        try {
            result = real.resolve(request);
        } catch (DependencyResolutionException e) {
            result = e.getResult();
            module.dependencies.complete(result, request.getResolutionFilter());
        }
        module.dependencies.accept(result);
        return result;
    }
}
