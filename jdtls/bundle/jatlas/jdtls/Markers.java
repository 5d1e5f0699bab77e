package jatlas.jdtls;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.core.resources.IFile;
import org.eclipse.core.resources.IMarker;
import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.resources.IWorkspaceRoot;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IPath;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.core.JavaModelException;
import org.eclipse.jdt.internal.core.util.Util;
import org.eclipse.jdt.ls.core.internal.JavaLanguageServerPlugin;
import org.eclipse.jdt.ls.core.internal.handlers.WorkspaceDiagnosticsHandler;
import org.eclipse.jdt.ls.core.internal.managers.ProjectsManager;
import org.eclipse.jface.text.Document;
import org.eclipse.lsp4j.Diagnostic;
import org.eclipse.lsp4j.Position;
import org.eclipse.lsp4j.Range;

/** Reads the workspace's problems as they are between two builds. */
final class Markers {
  private Markers() {}

  record Problem(Range range, int severity, String code, String message) {}

  /** The problems of one file or project. They are null if the caller has those of this stamp. */
  record Report(String stamp, List<Problem> problems) {}

  /** Names one project, or none for all, and gives the stamps that the caller holds. */
  record Query(String project, Map<String, String> stamps) {}

  /** Returns a report for each path that has problems. */
  static Map<String, Report> read(Query query) throws CoreException {
    IWorkspaceRoot root = ResourcesPlugin.getWorkspace().getRoot();
    IProject[] projects = query.project().isEmpty() ? root.getProjects() : new IProject[] {root.getProject(query.project())};
    try {
      Job.getJobManager().beginRule(root, null);
      Map<String, Report> reports = new HashMap<>();
      for (Map.Entry<String, List<IMarker>> entry : byPath(projects).entrySet()) {
        String stamp = stamp(entry.getValue());
        boolean known = !stamp.isEmpty() && stamp.equals(query.stamps().get(entry.getKey()));
        reports.put(entry.getKey(), new Report(stamp, known ? null : problems(entry.getValue())));
      }
      return reports;
    } finally {
      Job.getJobManager().endRule(root);
    }
  }

  private static Map<String, List<IMarker>> byPath(IProject[] projects) throws CoreException {
    Map<String, List<IMarker>> found = new LinkedHashMap<>();
    for (IProject project : projects) {
      if (!project.isAccessible() || project.equals(ProjectsManager.getDefaultProject())) {
        continue;
      }
      Map<IResource, List<IMarker>> byResource = new LinkedHashMap<>();
      for (IMarker marker : project.findMarkers(null, true, IResource.DEPTH_INFINITE)) {
        byResource.computeIfAbsent(marker.getResource(), resource -> new ArrayList<>()).add(marker);
      }
      byResource.forEach((resource, markers) -> {
        IPath location = isReported(resource) ? resource.getLocation() : null;
        if (location != null) {
          found.computeIfAbsent(location.toOSString(), path -> new ArrayList<>()).addAll(markers);
        }
      });
    }
    found.values().forEach(markers -> markers.sort(Comparator.comparingLong(IMarker::getId)));
    return found;
  }

  private static boolean isReported(IResource resource) {
    return resource instanceof IProject || isSource(resource) || JavaLanguageServerPlugin.getProjectsManager().isBuildFile(resource);
  }

  private static boolean isSource(IResource resource) {
    return resource instanceof IFile && JavaCore.isJavaLikeFileName(resource.getName());
  }

  /**
   * Identifies a set of markers, sorted by id. The compiler replaces a source's markers and never
   * edits one, and ids only grow. Other markers are edited, and get no stamp.
   */
  private static String stamp(List<IMarker> markers) {
    IMarker last = markers.get(markers.size() - 1);
    IResource resource = last.getResource();
    return isSource(resource) ? markers.size() + " " + last.getId() + " " + resource.getModificationStamp() : "";
  }

  private static List<Problem> problems(List<IMarker> markers) {
    List<Diagnostic> diagnostics;
    if (markers.get(0).getResource() instanceof IFile file) {
      diagnostics = WorkspaceDiagnosticsHandler.toDiagnosticsArray(text(file), markers.toArray(IMarker[]::new), false);
    } else {
      Position start = new Position(0, 0);
      diagnostics = WorkspaceDiagnosticsHandler.toDiagnosticArray(new Range(start, start), markers, false);
    }
    // A file that several projects compile has the same problem in each.
    return diagnostics.stream()
        .map(d -> new Problem(d.getRange(), d.getSeverity().getValue(), d.getCode().getLeft(), d.getMessage()))
        .distinct()
        .toList();
  }

  /** Reads a file as the compiler does. The problems of one that cannot be read lose only their columns. */
  private static Document text(IFile file) {
    try {
      return new Document(new String(Util.getResourceContentsAsCharArray(file)));
    } catch (JavaModelException e) {
      return new Document();
    }
  }
}
