package jatlas.jdtls;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Map;
import org.eclipse.core.resources.IFile;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.Path;
import org.eclipse.jdt.core.ICompilationUnit;
import org.eclipse.jdt.core.IJavaProject;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.core.JavaModelException;
import org.eclipse.jdt.core.dom.AST;
import org.eclipse.jdt.core.dom.ASTNode;
import org.eclipse.jdt.core.dom.ASTParser;
import org.eclipse.jdt.core.dom.CompilationUnit;

/** A source file. Eclipse counts its characters, and refactor.go its bytes in UTF-8. */
final class Source {
  private static final Field LOMBOK_MARK = lombokMark();

  final ICompilationUnit unit;
  final String text;
  private final int[] bytesBefore;

  Source(ICompilationUnit unit) throws JavaModelException {
    this.unit = unit;
    text = unit.getSource();
    bytesBefore = new int[text.length() + 1];
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      bytesBefore[i + 1] = bytesBefore[i] + (c < 0x80 ? 1 : c < 0x800 || Character.isSurrogate(c) ? 2 : 3);
    }
  }

  static ICompilationUnit unitAt(String path) {
    IFile file = ResourcesPlugin.getWorkspace().getRoot().getFileForLocation(new Path(path));
    if (file == null) {
      throw new IllegalArgumentException(path + " is in no project");
    }
    return JavaCore.createCompilationUnitFrom(file);
  }

  static ASTParser parser(IJavaProject project) {
    ASTParser parser = ASTParser.newParser(AST.getJLSLatest());
    Map<String, String> options = project.getOptions(true);
    options.put(JavaCore.COMPILER_DOC_COMMENT_SUPPORT, JavaCore.ENABLED);
    parser.setProject(project);
    parser.setCompilerOptions(options);
    parser.setResolveBindings(true);
    parser.setStatementsRecovery(true);
    return parser;
  }

  static CompilationUnit parse(ICompilationUnit unit) {
    ASTParser parser = parser(unit.getJavaProject());
    parser.setSource(unit);
    return (CompilationUnit) parser.createAST(null);
  }

  /** Reports whether Lombok made a node, which then has the place of something else. */
  static boolean isGenerated(ASTNode node) {
    try {
      return LOMBOK_MARK != null && LOMBOK_MARK.getBoolean(node);
    } catch (IllegalAccessException e) {
      return false;
    }
  }

  private static Field lombokMark() {
    try {
      return ASTNode.class.getField("$isGenerated");
    } catch (NoSuchFieldException withoutLombok) {
      return null;
    }
  }

  String path() {
    return unit.getResource().getLocation().toOSString();
  }

  int bytes(int offset) {
    return bytesBefore[offset];
  }

  int characters(int bytes) {
    return Arrays.binarySearch(bytesBefore, bytes);
  }
}
