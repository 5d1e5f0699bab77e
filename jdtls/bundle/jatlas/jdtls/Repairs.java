package jatlas.jdtls;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.Flags;
import org.eclipse.jdt.core.ICompilationUnit;
import org.eclipse.jdt.core.IJavaElement;
import org.eclipse.jdt.core.compiler.IProblem;
import org.eclipse.jdt.core.dom.ASTNode;
import org.eclipse.jdt.core.dom.CompilationUnit;
import org.eclipse.jdt.core.dom.MethodInvocation;
import org.eclipse.jdt.core.dom.NodeFinder;
import org.eclipse.jdt.core.search.IJavaSearchConstants;
import org.eclipse.jdt.core.search.SearchEngine;
import org.eclipse.jdt.core.search.SearchPattern;
import org.eclipse.jdt.core.search.TypeNameMatch;
import org.eclipse.jdt.core.search.TypeNameMatchRequestor;

/** Finds the problems of a file that may have one safe fix. */
final class Repairs {
  private Repairs() {}

  record Problem(String kind, int start, int end, String name, List<String> candidates) {}

  /** More namesakes than this are not tried one by one. */
  private static final int MOST_TRIED = 12;

  static List<Problem> find(String path, IProgressMonitor monitor) throws CoreException {
    Source source = new Source(Source.unitAt(path));
    CompilationUnit tree = Source.parse(source.unit);
    List<Problem> found = new ArrayList<>();
    Set<String> sought = new HashSet<>();
    for (IProblem problem : tree.getProblems()) {
      int start = problem.getSourceStart();
      int end = Math.min(problem.getSourceEnd() + 1, source.text.length());
      if (start < 0 || end < start) {
        continue;
      }
      String name = source.text.substring(start, end).replaceFirst("(?s)[^\\p{javaJavaIdentifierPart}].*", "");
      String kind = kindOf(problem, NodeFinder.perform(tree, start, end - start));
      if (kind == null || kind.equals("unresolved") && (name.isEmpty() || !sought.add(name))) {
        continue;
      }
      List<String> candidates = kind.equals("unresolved") ? bestImports(source, tree, name, monitor) : List.of();
      found.add(new Problem(kind, source.bytes(start), source.bytes(end), name, candidates));
    }
    return found;
  }

  private static String kindOf(IProblem problem, ASTNode node) {
    return switch (problem.getID()) {
      case IProblem.UndefinedType, IProblem.UndefinedName, IProblem.UnresolvedVariable -> "unresolved";
      case IProblem.UndefinedMethod -> node != null && node.getParent() instanceof MethodInvocation call && call.getExpression() == null ? "unresolved" : null;
      case IProblem.ImportNotFound -> "unknown-import";
      case IProblem.UnusedImport -> "unused-import";
      case IProblem.MethodReducesVisibility -> "reduced-visibility";
      case IProblem.ParsingErrorInsertToComplete, IProblem.ParsingErrorInsertToCompletePhrase, IProblem.ParsingErrorInsertToCompleteScope ->
          problem.getArguments()[0].equals(";") ? "semicolon" : null;
      case IProblem.ParsingErrorInsertTokenAfter -> problem.getArguments()[1].equals(";") ? "semicolon" : null;
      default -> null;
    };
  }

  /** Returns the public types of a simple or a full name that a file's project sees. */
  static List<String> typesNamed(ICompilationUnit unit, String name, IProgressMonitor monitor) throws CoreException {
    Set<String> names = new TreeSet<>();
    TypeNameMatchRequestor requestor = new TypeNameMatchRequestor() {
      @Override
      public void acceptTypeNameMatch(TypeNameMatch match) {
        String full = match.getFullyQualifiedName();
        boolean internal = full.matches("(sun|jdk\\.internal|com\\.sun\\.(org|tools|beans|java|jmx|jndi))\\..*");
        if (Flags.isPublic(match.getModifiers()) && !internal && !match.getPackageName().isEmpty() && ("." + full).endsWith("." + name)) {
          names.add(full);
        }
      }
    };
    int exactly = SearchPattern.R_EXACT_MATCH | SearchPattern.R_CASE_SENSITIVE;
    new SearchEngine().searchAllTypeNames(null, exactly, name.substring(name.lastIndexOf('.') + 1).toCharArray(), exactly, IJavaSearchConstants.TYPE,
        SearchEngine.createJavaSearchScope(new IJavaElement[] {unit.getJavaProject()}), requestor, IJavaSearchConstants.WAIT_UNTIL_READY_TO_SEARCH, monitor);
    return new ArrayList<>(names);
  }

  /** Returns the types of a name whose import leaves the fewest errors. */
  private static List<String> bestImports(Source source, CompilationUnit tree, String name, IProgressMonitor monitor) throws CoreException {
    List<String> candidates = typesNamed(source.unit, name, monitor);
    if (candidates.size() < 2 || candidates.size() > MOST_TRIED) {
      return candidates;
    }
    int at = tree.getPackage() == null ? 0 : tree.getPackage().getStartPosition() + tree.getPackage().getLength();
    List<String> best = new ArrayList<>();
    long fewest = Long.MAX_VALUE;
    ICompilationUnit copy = source.unit.getWorkingCopy(monitor);
    try {
      for (String candidate : candidates) {
        copy.getBuffer().setContents(source.text.substring(0, at) + "import " + candidate + ";" + source.text.substring(at));
        long errors = Arrays.stream(Source.parse(copy).getProblems()).filter(IProblem::isError).count();
        if (errors < fewest) {
          fewest = errors;
          best.clear();
        }
        if (errors == fewest) {
          best.add(candidate);
        }
      }
    } finally {
      copy.discardWorkingCopy();
    }
    return best;
  }
}
