package jatlas.maven;

import java.io.File;
import java.util.Collections;
import java.util.List;
import javax.inject.Named;
import javax.inject.Singleton;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.repository.WorkspaceReader;
import org.eclipse.aether.repository.WorkspaceRepository;

/** Serves a module's output in place of any artifact of it that was not packaged. Maven asks for this name. */
@Named("ide")
@Singleton
public final class Outputs implements WorkspaceReader {
    private final WorkspaceRepository repository = new WorkspaceRepository("jatlas");

    Outputs() {}

    @Override
    public WorkspaceRepository getRepository() {
        return repository;
    }

    @Override
    public File findArtifact(Artifact artifact) {
        Module module = Dependencies.moduleOf(artifact);
        if (module == null || artifact.getExtension().equals("pom")) {
            return null;
        }
        File output = module.output(artifact.getClassifier().equals("tests")).toFile();
        output.mkdirs();
        return output;
    }

    @Override
    public List<String> findVersions(Artifact artifact) {
        return Collections.emptyList();
    }
}
