package jatlas.jdtls;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.ICompilationUnit;
import org.eclipse.jdt.core.IJavaElement;
import org.eclipse.jdt.core.IPackageFragmentRoot;
import org.eclipse.jdt.internal.corext.refactoring.reorg.MoveCuUpdateCreator;
import org.eclipse.jface.text.BadLocationException;
import org.eclipse.jface.text.Document;
import org.eclipse.jface.text.IRegion;
import org.eclipse.ltk.core.refactoring.Change;
import org.eclipse.ltk.core.refactoring.RefactoringStatus;
import org.eclipse.ltk.core.refactoring.TextChange;
import org.eclipse.text.edits.MultiTextEdit;
import org.eclipse.text.edits.TextEdit;

/** Turns Eclipse's changes into plain edits, and works out those of a move. */
final class Refactorings {
  private Refactorings() {}

  record Edit(int start, int end, String text) {}

  record Move(List<String> files, String destination) {}

  /** Returns the edits to imports and qualified names. The package need not exist. */
  static Map<String, List<Edit>> move(Move move, IProgressMonitor monitor) throws CoreException {
    ICompilationUnit[] units = move.files().stream().map(Source::unitAt).toArray(ICompilationUnit[]::new);
    IPackageFragmentRoot root = (IPackageFragmentRoot) units[0].getAncestor(IJavaElement.PACKAGE_FRAGMENT_ROOT);
    MoveCuUpdateCreator creator = new MoveCuUpdateCreator(units, root.getPackageFragment(move.destination()));
    return editsOf(creator.createChangeManager(monitor, new RefactoringStatus()).getAllChanges());
  }

  static Map<String, List<Edit>> editsOf(Change[] changes) throws CoreException {
    Map<String, List<Edit>> all = new HashMap<>();
    for (Change change : changes) {
      if (change instanceof TextChange text && text.getEdit() != null && text.getModifiedElement() instanceof ICompilationUnit unit) {
        Source source = new Source(unit);
        all.put(source.path(), flatten(source, text.getEdit().copy()));
      }
    }
    return all;
  }

  /** An edit may copy or move text, so its result is read from a document that it was applied to. */
  private static List<Edit> flatten(Source source, TextEdit root) {
    List<TextEdit> parts = new ArrayList<>();
    addOutermost(root, parts);
    List<IRegion> before = parts.stream().map(TextEdit::getRegion).toList();
    List<Edit> edits = new ArrayList<>();
    try {
      Document document = new Document(source.text);
      root.apply(document, TextEdit.UPDATE_REGIONS);
      for (int i = 0; i < parts.size(); i++) {
        IRegion old = before.get(i);
        String text = document.get(parts.get(i).getOffset(), parts.get(i).getLength());
        if (!text.equals(source.text.substring(old.getOffset(), old.getOffset() + old.getLength()))) {
          edits.add(new Edit(source.bytes(old.getOffset()), source.bytes(old.getOffset() + old.getLength()), text.replace("\r", "")));
        }
      }
    } catch (BadLocationException e) {
      throw new IllegalStateException(e);
    }
    return edits;
  }

  private static void addOutermost(TextEdit edit, List<TextEdit> parts) {
    if (edit instanceof MultiTextEdit) {
      for (TextEdit child : edit.getChildren()) {
        addOutermost(child, parts);
      }
    } else {
      parts.add(edit);
    }
  }
}
