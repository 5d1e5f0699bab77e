package jatlas.maven;

import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.execution.MavenSession;

/**
 * All of the extension that takes part in a run of tests: it keeps the outputs in the mirror. The recorder's
 * components are those with a line that starts with their name's annotation, which this one so must not have.
 */
@Singleton @Named("jatlas-tests")
public final class TestRun extends AbstractMavenLifecycleParticipant {
    TestRun() {}

    @Override
    public void afterProjectsRead(MavenSession session) {
        session.getProjects().forEach(Mirror::adopt);
    }
}
