package jatlas.jdtls;

import java.io.File;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.eclipse.core.resources.IContainer;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.resources.IWorkspace;
import org.eclipse.core.resources.IWorkspaceRoot;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.ICoreRunnable;
import org.eclipse.core.runtime.IPath;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.core.manipulation.CoreASTProvider;
import org.eclipse.jdt.ls.core.internal.JavaLanguageServerPlugin;
import org.eclipse.jdt.ls.core.internal.managers.ProjectsManager;

/** Brings changes on disk into the workspace, in every project that holds or links them. */
final class Refresher {
  private Refresher() {}

  /** Takes paths by the name of their {@link ProjectsManager.CHANGE_TYPE}. */
  static void refresh(Map<String, List<String>> changes) throws CoreException {
    IWorkspace workspace = ResourcesPlugin.getWorkspace();
    IWorkspaceRoot root = workspace.getRoot();
    List<String> paths = changes.values().stream().flatMap(List::stream).toList();
    ICoreRunnable refresh = monitor -> {
      Set<IResource> stale = new LinkedHashSet<>();
      for (String path : paths) {
        for (IContainer handle : root.findContainersForLocationURI(new File(path).toURI())) {
          stale.add(outermostChange(root, handle));
        }
      }
      for (IResource resource : stale) {
        resource.refreshLocal(IResource.DEPTH_INFINITE, null);
      }
    };
    workspace.run(refresh, root, IWorkspace.AVOID_UPDATE, null);
    if (paths.stream().anyMatch(path -> path.endsWith(".jar"))) {
      JavaCore.create(root).refreshExternalArchives(null, null);
    }
    CoreASTProvider.getInstance().disposeAST();
    changes.forEach(Refresher::reportBuildFiles);
  }

  /** Returns the resource at a handle's path, or the folder that came or went with it. */
  private static IResource outermostChange(IWorkspaceRoot root, IContainer handle) {
    IContainer top = handle;
    while (top.getType() == IResource.FOLDER && !top.isLinked() && cameOrWent(top.getParent())) {
      top = top.getParent();
    }
    IResource known = root.findMember(top.getFullPath());
    if (known != null) {
      return known;
    }
    return isDirectory(top) ? top : root.getFile(top.getFullPath());
  }

  private static boolean cameOrWent(IContainer folder) {
    return !folder.isVirtual() && !(folder.exists() && isDirectory(folder));
  }

  private static boolean isDirectory(IResource resource) {
    IPath location = resource.getLocation();
    return location != null && location.toFile().isDirectory();
  }

  private static void reportBuildFiles(String change, List<String> paths) {
    ProjectsManager projects = JavaLanguageServerPlugin.getProjectsManager();
    for (String path : paths) {
      File file = new File(path);
      if (projects.isBuildLikeFileName(file.getName())) {
        projects.fileChanged(file.toURI().toString(), ProjectsManager.CHANGE_TYPE.valueOf(change));
      }
    }
  }
}
