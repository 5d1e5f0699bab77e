package jatlas.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.Map;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.eventspy.AbstractEventSpy;
import org.apache.maven.execution.MavenExecutionResult;
import org.apache.maven.model.building.ModelProblem;
import org.apache.maven.project.ProjectBuildingException;
import org.apache.maven.project.ProjectBuildingResult;

/** Reports why Maven came to no module, or not to all. */
@Named("jatlas")
@Singleton
public final class Failures extends AbstractEventSpy {
    private static final String NOT_LOADED = "Failed to load project ";

    Failures() {}

    @Override
    public void onEvent(Object event) {
        boolean finished = !Reactor.modules().isEmpty() && Reactor.modules().stream().allMatch(module -> module.finished);
        if (!(event instanceof MavenExecutionResult) || finished) {
            return;
        }
        for (Throwable failure : ((MavenExecutionResult) event).getExceptions()) {
            if (!(failure instanceof ProjectBuildingException) || !emitProblems((ProjectBuildingException) failure)) {
                Events.emit("gap", Events.gap("import-failed", "", failure));
            }
        }
    }

    /** Emits the first error of each pom, and reports whether there was any. */
    private static boolean emitProblems(ProjectBuildingException failure) {
        boolean any = false;
        for (ProjectBuildingResult result : failure.getResults() == null ? new ArrayList<ProjectBuildingResult>() : failure.getResults()) {
            for (ModelProblem problem : result.getProblems()) {
                if (problem.getSeverity() == ModelProblem.Severity.WARNING) {
                    continue;
                }
                Map<String, Object> gap = Events.gap("broken-build-file", "", new Exception(problem.getMessage(), problem.getException()));
                File source = new File(String.valueOf(problem.getSource()));
                boolean hasPlace = source.isFile() && Mirror.holds(source.toPath());
                if (!(Boolean) gap.get("download")) {
                    gap.put("cause", problem.getMessage());
                }
                gap.putAll(Events.object("file", hasPlace ? source : result.getPomFile(), "line", hasPlace ? problem.getLineNumber() : 1));
                // Maven 4 blames another pom, and names the one that it could not parse only in its message.
                if (problem.getMessage().startsWith(NOT_LOADED)) {
                    String detail = problem.getException() == null ? "" : String.valueOf(problem.getException().getMessage());
                    gap.putAll(Events.object("file", problem.getMessage().substring(NOT_LOADED.length()).trim(), "line", 1,
                            "cause", detail.isEmpty() ? problem.getMessage() : detail.replaceFirst("(?s).*?\\[(FATAL|ERROR)] ", "")));
                }
                Events.emit("gap", gap);
                any = true;
                break;
            }
        }
        return any;
    }
}
