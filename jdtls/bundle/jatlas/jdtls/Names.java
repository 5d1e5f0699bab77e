package jatlas.jdtls;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.ICompilationUnit;
import org.eclipse.jdt.core.IJavaProject;
import org.eclipse.jdt.core.JavaModelException;
import org.eclipse.jdt.core.dom.ASTNode;
import org.eclipse.jdt.core.dom.ASTRequestor;
import org.eclipse.jdt.core.dom.ASTVisitor;
import org.eclipse.jdt.core.dom.CompilationUnit;
import org.eclipse.jdt.core.dom.IBinding;
import org.eclipse.jdt.core.dom.IMethodBinding;
import org.eclipse.jdt.core.dom.ITypeBinding;
import org.eclipse.jdt.core.dom.IVariableBinding;
import org.eclipse.jdt.core.dom.ImportDeclaration;
import org.eclipse.jdt.core.dom.Javadoc;
import org.eclipse.jdt.core.dom.MethodDeclaration;
import org.eclipse.jdt.core.dom.RecordDeclaration;
import org.eclipse.jdt.core.dom.SimpleName;
import org.eclipse.jdt.core.dom.TagElement;

/** Says what each use of some identifiers means. It needs no search index. */
final class Names extends ASTVisitor {
  record Query(List<String> files, Set<String> words) {}

  record Name(int offset, String word, String means, Set<String> overrides, boolean declares, boolean inImport, boolean inDoc) {}

  private final Source source;
  private final Set<String> words;
  private final Map<Integer, Name> found = new TreeMap<>();

  private Names(Source source, Set<String> words) {
    super(true);
    this.source = source;
    this.words = words;
  }

  static Map<String, List<Name>> resolve(Query query, IProgressMonitor monitor) {
    Map<String, List<Name>> all = new HashMap<>();
    ASTRequestor requestor = new ASTRequestor() {
      @Override
      public void acceptAST(ICompilationUnit unit, CompilationUnit tree) {
        try {
          Names names = new Names(new Source(unit), query.words());
          tree.accept(names);
          all.put(names.source.path(), new ArrayList<>(names.found.values()));
        } catch (JavaModelException e) {
          throw new IllegalStateException(e);
        }
      }
    };
    Map<IJavaProject, List<ICompilationUnit>> byProject = query.files().stream().map(Source::unitAt).collect(Collectors.groupingBy(ICompilationUnit::getJavaProject));
    byProject.forEach((project, units) -> {
      int batch = 200; // bounds the heap
      for (int i = 0; i < units.size(); i += batch) {
        ICompilationUnit[] some = units.subList(i, Math.min(i + batch, units.size())).toArray(ICompilationUnit[]::new);
        Source.parser(project).createASTs(some, new String[0], requestor, monitor);
      }
    });
    return all;
  }

  @Override
  public boolean preVisit2(ASTNode node) {
    return !(node instanceof MethodDeclaration && Source.isGenerated(node));
  }

  @Override
  public boolean visit(SimpleName name) {
    String word = name.getIdentifier();
    int at = name.getStartPosition();
    if (!words.contains(word) || !source.text.startsWith(word, at) || Source.isGenerated(name)) {
      return false;
    }
    IBinding binding = name.resolveBinding();
    Set<String> overrides = new LinkedHashSet<>();
    if (name.isDeclaration() && binding instanceof IMethodBinding method && !method.isConstructor()) {
      addOverridden(method, method.getDeclaringClass(), overrides);
    }
    String means = componentOf(name, binding);
    if (means == null) {
      means = binding == null || binding.isRecovered() ? "" : idOf(binding);
    }
    boolean inImport = around(name, ImportDeclaration.class) != null;
    found.put(at, new Name(source.bytes(at), word, means, overrides, name.isDeclaration(), inImport, around(name, Javadoc.class) != null));
    return false;
  }

  private static <T> T around(ASTNode node, Class<T> kind) {
    while (node != null && !kind.isInstance(node)) {
      node = node.getParent();
    }
    return kind.cast(node);
  }

  /** A record's component is one name for its field, and for the canonical constructor's parameter. */
  private static String componentOf(SimpleName name, IBinding binding) {
    RecordDeclaration record = around(name, RecordDeclaration.class);
    if (record == null || record.resolveBinding() == null) {
      return null;
    }
    ASTNode parent = name.getParent();
    boolean declared = parent.getLocationInParent() == RecordDeclaration.RECORD_COMPONENTS_PROPERTY && name.isDeclaration();
    boolean documented = parent instanceof TagElement tag && TagElement.TAG_PARAM.equals(tag.getTagName()) && tag.getParent().getParent() == record;
    boolean passed = binding instanceof IVariableBinding variable && !variable.isField()
        && (variable.isRecordComponent() || variable.isParameter() && isCanonical(variable.getDeclaringMethod()));
    return declared || documented || passed ? nameOf(record.resolveBinding()) + "#" + name.getIdentifier() : null;
  }

  private static boolean isCanonical(IMethodBinding method) {
    return method != null && (method.isCompactConstructor() || method.isCanonicalConstructor());
  }

  private static void addOverridden(IMethodBinding method, ITypeBinding type, Set<String> ids) {
    List<ITypeBinding> supertypes = new ArrayList<>(List.of(type.getInterfaces()));
    if (type.getSuperclass() != null) {
      supertypes.add(type.getSuperclass());
    }
    for (ITypeBinding supertype : supertypes) {
      for (IMethodBinding other : supertype.getDeclaredMethods()) {
        if (other.getName().equals(method.getName()) && method.overrides(other)) {
          ids.add(idOf(other));
        }
      }
      addOverridden(method, supertype, ids);
    }
  }

  /** Spells a type or a member as jatlas does, and anything else after a space. */
  private static String idOf(IBinding binding) {
    if (binding instanceof ITypeBinding type && !type.isTypeVariable()) {
      return nameOf(type.isArray() ? type.getElementType() : type);
    }
    if (binding instanceof IVariableBinding field && field.getDeclaringClass() != null) {
      return nameOf(field.getDeclaringClass()) + "#" + field.getName();
    }
    if (binding instanceof IMethodBinding use) {
      IMethodBinding method = use.getMethodDeclaration();
      String params = Arrays.stream(method.getParameterTypes()).map(Names::nameOf).collect(Collectors.joining(",", "(", ")"));
      return nameOf(method.getDeclaringClass()) + "#" + (method.isConstructor() ? "<init>" : method.getName()) + params;
    }
    return " " + binding.getKey();
  }

  private static String nameOf(ITypeBinding type) {
    if (type.isArray()) {
      return nameOf(type.getElementType()) + "[]".repeat(type.getDimensions());
    }
    return type.isPrimitive() ? type.getName() : String.valueOf(type.getErasure().getBinaryName());
  }
}
