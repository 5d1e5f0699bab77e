package jatlas.maven;

import java.lang.reflect.Field;
import org.apache.maven.lifecycle.internal.MojoExecutor;
import org.apache.maven.project.DependencyResolutionException;
import org.apache.maven.project.DependencyResolutionRequest;
import org.apache.maven.project.DependencyResolutionResult;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.codehaus.plexus.PlexusContainer;
import org.codehaus.plexus.component.repository.exception.ComponentLookupException;

/** Stands in front of Maven's resolver, so that a missing library does not end a module. */
final class LenientResolver implements ProjectDependenciesResolver {
    private final PlexusContainer container;
    private final ProjectDependenciesResolver real;

    LenientResolver(PlexusContainer container) throws ComponentLookupException {
        this.container = container;
        real = container.lookup(ProjectDependenciesResolver.class);
    }

    /** Puts this in the way of the lifecycle, by reflection, since Maven 3.8 wires that to its own resolver whatever the priorities. */
    void install() throws ComponentLookupException, IllegalAccessException {
        Object executor = container.lookup(MojoExecutor.class);
        for (Field holder : MojoExecutor.class.getDeclaredFields()) {
            for (Field field : holder.getType().getDeclaredFields()) {
                if (field.getType() == ProjectDependenciesResolver.class) {
                    holder.setAccessible(true);
                    field.setAccessible(true);
                    field.set(holder.get(executor), this);
                }
            }
        }
    }

    @Override
    public DependencyResolutionResult resolve(DependencyResolutionRequest request) throws DependencyResolutionException {
        Module module = Reactor.of(request.getMavenProject());
        if (module == null) {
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
