package jatlas.jdtls;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.IProjectDescription;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.resources.IWorkspace;
import org.eclipse.core.resources.IncrementalProjectBuilder;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.ICoreRunnable;
import org.eclipse.core.runtime.IPath;
import org.eclipse.core.runtime.Path;
import org.eclipse.jdt.core.IClasspathAttribute;
import org.eclipse.jdt.core.IClasspathEntry;
import org.eclipse.jdt.core.IJavaElement;
import org.eclipse.jdt.core.IJavaProject;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.internal.core.ExternalFoldersManager;
import org.eclipse.jdt.internal.core.JavaModelManager;
import org.eclipse.jdt.ls.core.internal.JavaLanguageServerPlugin;

/** Makes and builds the Java projects that workspace.go describes. */
final class Projects {
  private Projects() {}

  record Entry(String library, String project, Map<String, String> attributes) {}

  record Spec(String name, String dir, List<String> sources, String output, List<Entry> classpath, Map<String, String> options) {}

  record Build(String project, boolean full) {}

  static void open(Spec spec) throws CoreException {
    IWorkspace workspace = ResourcesPlugin.getWorkspace();
    IProject project = workspace.getRoot().getProject(spec.name());
    IJavaProject java = JavaCore.create(project);
    List<IClasspathEntry> entries = new ArrayList<>();
    for (String folder : spec.sources()) {
      entries.add(JavaCore.newSourceEntry(project.getFullPath().append(folder)));
    }
    spec.classpath().forEach(entry -> entries.add(classpathEntry(entry)));
    ICoreRunnable open = monitor -> {
      if (!project.exists()) {
        IProjectDescription description = workspace.newProjectDescription(spec.name());
        description.setLocation(new Path(spec.dir()));
        project.create(description, null);
      }
      project.open(null);
      if (!project.hasNature(JavaCore.NATURE_ID)) {
        IProjectDescription description = project.getDescription();
        description.setNatureIds(new String[] {JavaCore.NATURE_ID});
        project.setDescription(description, null);
      }
      if (!java.getOptions(false).equals(spec.options())) {
        java.setOptions(spec.options());
      }
      java.setRawClasspath(entries.toArray(IClasspathEntry[]::new), project.getFullPath().append(spec.output()), null);
    };
    JavaCore.run(open::run, workspace.getRoot(), null);
  }

  private static IClasspathEntry classpathEntry(Entry entry) {
    Map<String, String> given = entry.attributes() == null ? Map.of() : entry.attributes();
    IClasspathAttribute[] attributes = given.entrySet().stream()
        .map(e -> JavaCore.newClasspathAttribute(e.getKey(), e.getValue()))
        .toArray(IClasspathAttribute[]::new);
    if (entry.project() != null) {
      return JavaCore.newProjectEntry(Path.ROOT.append(entry.project()), null, false, attributes, false);
    }
    return JavaCore.newLibraryEntry(new Path(entry.library()), null, null, null, attributes, false);
  }

  /** Forgets the other Java projects, and leaves their files. */
  static void keep(List<String> names) throws CoreException {
    for (IProject project : ResourcesPlugin.getWorkspace().getRoot().getProjects()) {
      if (!names.contains(project.getName()) && project.isOpen() && project.hasNature(JavaCore.NATURE_ID)) {
        project.delete(false, true, null);
      }
    }
  }

  /** Returns how the builder crashed, or nothing. */
  static String build(Build build) throws CoreException {
    IProject project = ResourcesPlugin.getWorkspace().getRoot().getProject(build.project());
    if (build.full()) {
      refreshLibraries(JavaCore.create(project));
    }
    try {
      project.build(build.full() ? IncrementalProjectBuilder.FULL_BUILD : IncrementalProjectBuilder.INCREMENTAL_BUILD, null);
      return "";
    } catch (CoreException | StackOverflowError e) {
      JavaLanguageServerPlugin.logException("The build of " + build.project() + " failed", e);
      return e.toString();
    }
  }

  private static void refreshLibraries(IJavaProject java) throws CoreException {
    java.getJavaModel().refreshExternalArchives(new IJavaElement[] {java}, null);
    ExternalFoldersManager folders = JavaModelManager.getExternalManager();
    for (IClasspathEntry entry : java.getRawClasspath()) {
      IPath path = entry.getPath();
      IResource link = entry.getEntryKind() == IClasspathEntry.CPE_LIBRARY ? folders.getFolder(path) : null;
      if (link != null) {
        link.refreshLocal(IResource.DEPTH_INFINITE, null);
      }
    }
  }
}
