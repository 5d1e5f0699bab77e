package jatlas.jdtls;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.IMethod;
import org.eclipse.jdt.core.IType;
import org.eclipse.jdt.core.compiler.IProblem;
import org.eclipse.jdt.core.dom.AST;
import org.eclipse.jdt.core.dom.ASTNode;
import org.eclipse.jdt.core.dom.ASTParser;
import org.eclipse.jdt.core.dom.ASTVisitor;
import org.eclipse.jdt.core.dom.CompilationUnit;
import org.eclipse.jdt.core.dom.MethodDeclaration;
import org.eclipse.jdt.core.dom.Modifier;
import org.eclipse.jdt.core.dom.SingleVariableDeclaration;
import org.eclipse.jdt.core.dom.TypeDeclaration;
import org.eclipse.jdt.internal.corext.refactoring.ExceptionInfo;
import org.eclipse.jdt.internal.corext.refactoring.ParameterInfo;
import org.eclipse.jdt.internal.corext.refactoring.structure.ChangeSignatureProcessor;
import org.eclipse.ltk.core.refactoring.RefactoringStatus;
import org.eclipse.ltk.core.refactoring.participants.ProcessorBasedRefactoring;

/** Has Eclipse give a method the header that a user wrote. */
final class Signatures {
  record Place(String file, int offset) {}

  record Request(Place method, Place topmost, String header, Map<String, String> defaults) {}

  record Result(String mistake, String conflict, String name, List<String> words, boolean argumentsChange, Map<String, List<Refactorings.Edit>> edits) {}

  /** The request cannot be understood, or asks for what Eclipse does not change. */
  private static final class Mistake extends Exception {
    private static final long serialVersionUID = 1;

    Mistake(String message) {
      super(message);
    }
  }

  private static final int VISIBILITY = Modifier.PUBLIC | Modifier.PROTECTED | Modifier.PRIVATE;

  private final Request request;
  private final Source source;
  private final MethodDeclaration old;
  private final ChangeSignatureProcessor processor;
  private final String wrapped;
  private final List<String> words = new ArrayList<>();
  private boolean argumentsChange;

  private Signatures(Request request) throws CoreException {
    this.request = request;
    source = new Source(Source.unitAt(request.method().file()));
    old = declarationAt(source, request.method());
    MethodDeclaration topmost = request.topmost().equals(request.method()) ? old : declarationAt(new Source(Source.unitAt(request.topmost().file())), request.topmost());
    processor = new ChangeSignatureProcessor((IMethod) topmost.resolveBinding().getJavaElement());
    wrapped = "class " + (old.isConstructor() ? old.getName() : "$") + " { " + request.header().replaceFirst("[\\s;{}]*$", "") + " {} }";
  }

  private static MethodDeclaration declarationAt(Source source, Place place) {
    ASTNode[] found = new ASTNode[1];
    int offset = source.characters(place.offset());
    Source.parse(source.unit).accept(new ASTVisitor() {
      @Override
      public boolean visit(MethodDeclaration method) {
        if (method.getName().getStartPosition() == offset && !Source.isGenerated(method)) {
          found[0] = method;
        }
        return true;
      }
    });
    if (found[0] instanceof MethodDeclaration method && method.resolveBinding() != null) {
      return method;
    }
    throw new IllegalArgumentException("no method is declared at " + place);
  }

  static Result change(Request request, IProgressMonitor monitor) throws CoreException {
    try {
      return new Signatures(request).change(monitor);
    } catch (Mistake e) {
      return new Result(e.getMessage(), null, null, null, false, null);
    }
  }

  private Result change(IProgressMonitor monitor) throws CoreException, Mistake {
    MethodDeclaration wanted = parseHeader();
    ProcessorBasedRefactoring refactoring = new ProcessorBasedRefactoring(processor);
    RefactoringStatus status = refactoring.checkInitialConditions(monitor);
    Map<String, List<Refactorings.Edit>> edits = Map.of();
    if (!status.hasFatalError()) {
      describe(wanted, monitor);
      if (!processor.isSignatureSameAsInitial()) {
        status = refactoring.checkFinalConditions(monitor);
        edits = status.hasFatalError() ? edits : Refactorings.editsOf(processor.getAllChanges());
      }
    }
    String conflict = status.hasFatalError() ? status.getMessageMatchingSeverity(RefactoringStatus.FATAL) : null;
    return new Result(null, conflict, wanted.getName().getIdentifier(), words, argumentsChange, edits);
  }

  private MethodDeclaration parseHeader() throws Mistake {
    ASTParser parser = ASTParser.newParser(AST.getJLSLatest());
    parser.setCompilerOptions(source.unit.getJavaProject().getOptions(true));
    parser.setSource(wrapped.toCharArray());
    CompilationUnit unit = (CompilationUnit) parser.createAST(null);
    boolean sound = Arrays.stream(unit.getProblems()).noneMatch(problem -> problem.isError() && problem.getID() != IProblem.MissingReturnType);
    List<?> members = sound && unit.types().size() == 1 ? ((TypeDeclaration) unit.types().get(0)).bodyDeclarations() : List.of();
    if (members.size() == 1 && members.get(0) instanceof MethodDeclaration method) {
      return method;
    }
    throw new Mistake("it is not the header of a method");
  }

  private String written(ASTNode node) {
    return wrapped.substring(node.getStartPosition(), node.getStartPosition() + node.getLength());
  }

  private void describe(MethodDeclaration wanted, IProgressMonitor monitor) throws CoreException, Mistake {
    boolean hasResult = wanted.getReturnType2() != null && wanted.getReturnType2().getLength() > 0;
    boolean whole = hasResult || old.isConstructor() && wanted.getModifiers() != 0;
    if ((wanted.getModifiers() & ~VISIBILITY & ~old.getModifiers()) != 0) {
      throw new Mistake("of the modifiers, only public, protected and private can change");
    }
    if (!wanted.typeParameters().isEmpty() && !wanted.typeParameters().toString().equals(old.typeParameters().toString())) {
      throw new Mistake("type parameters cannot change");
    }
    if (old.isConstructor() && !(wanted.isConstructor() && wanted.getName().toString().equals(old.getName().toString()))) {
      throw new Mistake("a constructor has its class's name, and no result");
    }
    int visibility = wanted.getModifiers() & VISIBILITY;
    if (visibility != 0 && visibility != (old.resolveBinding().getModifiers() & VISIBILITY)) {
      processor.setVisibility(visibility);
    }
    if (!old.isConstructor()) {
      processor.setNewMethodName(wanted.getName().getIdentifier());
      if (whole && !wanted.getReturnType2().toString().equals(old.getReturnType2().toString())) {
        processor.setNewReturnTypeName(written(wanted.getReturnType2()));
      }
    }
    describeParameters(parameters(wanted));
    if (whole || !wanted.thrownExceptionTypes().isEmpty()) {
      describeExceptions(wanted, monitor);
    }
  }

  private static List<SingleVariableDeclaration> parameters(MethodDeclaration method) {
    return ((List<?>) method.parameters()).stream().map(SingleVariableDeclaration.class::cast).toList();
  }

  private static String suffixOf(SingleVariableDeclaration parameter) {
    return "[]".repeat(parameter.getExtraDimensions()) + (parameter.isVarargs() ? "..." : "");
  }

  private static String typeOf(SingleVariableDeclaration parameter) {
    return parameter.getType() + suffixOf(parameter);
  }

  /** A parameter is known by its name. One with a new name and no default is the one that had its place and type. */
  private void describeParameters(List<SingleVariableDeclaration> wanted) throws Mistake {
    List<SingleVariableDeclaration> before = parameters(old);
    List<String> oldNames = before.stream().map(p -> p.getName().getIdentifier()).toList();
    List<String> newNames = wanted.stream().map(p -> p.getName().getIdentifier()).toList();
    Set<String> unused = new HashSet<>(request.defaults().keySet());
    List<ParameterInfo> infos = processor.getParameterInfos();
    List<ParameterInfo> after = new ArrayList<>();
    if (new HashSet<>(newNames).size() < newNames.size()) {
      throw new Mistake("two parameters have one name");
    }
    for (int i = 0; i < wanted.size(); i++) {
      SingleVariableDeclaration parameter = wanted.get(i);
      String name = newNames.get(i);
      String type = written(parameter.getType()) + suffixOf(parameter);
      int index = oldNames.indexOf(name);
      if (index < 0) {
        words.add(name);
        if (unused.remove(name) || parameter.isVarargs() && i >= before.size()) {
          after.add(ParameterInfo.createInfoForAddedParameter(type, name, request.defaults().getOrDefault(name, "")));
          continue;
        }
        if (i >= before.size() || newNames.contains(oldNames.get(i)) || !typeOf(before.get(i)).equals(typeOf(parameter))) {
          throw new Mistake("the new parameter " + name + " needs a default, the value that present callers pass");
        }
        index = i;
        infos.get(index).setNewName(name);
      }
      if (!typeOf(before.get(index)).equals(typeOf(parameter))) {
        infos.get(index).setNewTypeName(type);
        argumentsChange = true;
      }
      after.add(infos.get(index));
    }
    if (!unused.isEmpty()) {
      throw new Mistake("it has no new parameter " + unused.iterator().next() + ", for which a default is given");
    }
    argumentsChange |= !after.equals(infos);
    oldNames.stream().filter(name -> !newNames.contains(name)).forEach(words::add);
    infos.removeAll(after);
    infos.forEach(ParameterInfo::markAsDeleted);
    infos.addAll(0, after);
  }

  private void describeExceptions(MethodDeclaration wanted, IProgressMonitor monitor) throws CoreException, Mistake {
    List<String> names = new ArrayList<>(((List<?>) wanted.thrownExceptionTypes()).stream().map(Object::toString).toList());
    List<String> oldNames = ((List<?>) old.thrownExceptionTypes()).stream().map(Object::toString).toList();
    if (names.equals(oldNames)) {
      return;
    }
    for (ExceptionInfo info : processor.getExceptionInfos()) {
      if (!names.removeIf(name -> ("." + info.getFullyQualifiedName()).endsWith("." + name))) {
        info.markAsDeleted();
      }
    }
    for (String name : names) {
      IType owner = (IType) old.resolveBinding().getDeclaringClass().getJavaElement();
      String[][] seen = owner.resolveType(name);
      List<String> candidates = seen != null ? List.of((seen[0][0] + "." + seen[0][1]).replaceFirst("^\\.", "")) : Repairs.typesNamed(source.unit, name, monitor);
      if (candidates.size() != 1) {
        throw new Mistake("the exception " + name + " needs its full name");
      }
      processor.getExceptionInfos().add(ExceptionInfo.createInfoForAddedException(owner.getJavaProject().findType(candidates.get(0), monitor)));
    }
  }
}
