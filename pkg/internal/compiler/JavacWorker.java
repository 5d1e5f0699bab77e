import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.Reader;
import java.io.Writer;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListSet;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/**
 * Runs javac again and again in one JVM, of Java 8 or later. Every field of a message ends with a
 * zero byte.
 *
 * <p>A request is a count and that many options, then a count and that many files. The reply is,
 * for each error, "error", file, code, line, column and message; and then "end", why javac
 * crashed or nothing, and the base names of the resources that processors asked their Filer for
 * and of those that they asked their class loader for, each list between slashes.
 */
public final class JavacWorker {
  private final JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
  private final Reader in =
      new BufferedReader(new InputStreamReader(new FileInputStream(FileDescriptor.in), StandardCharsets.UTF_8));
  private final Writer out = new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), StandardCharsets.UTF_8);

  private JavacWorker() {}

  public static void main(String[] args) throws IOException {
    System.setOut(System.err); // Processors print.
    JavacWorker worker = new JavacWorker();
    while (true) {
      worker.compile(worker.readList(), worker.readList());
    }
  }

  private void compile(List<String> options, List<String> files) throws IOException {
    DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
    String failure = "";
    Set<String> asked = new TreeSet<>();
    Set<String> loaded = new ConcurrentSkipListSet<>();
    try (StandardJavaFileManager manager = compiler.getStandardFileManager(found, Locale.ROOT, StandardCharsets.UTF_8)) {
      options.removeIf(option -> option.startsWith("-")
          && compiler.isSupportedOption(option) < 0 && manager.isSupportedOption(option) < 0);
      StandardJavaFileManager used = options.contains("-proc:only") ? watched(manager, asked, loaded) : manager;
      if (!compiler.getTask(null, used, found, options, null, manager.getJavaFileObjectsFromStrings(files)).call()
          && found.getDiagnostics().stream().noneMatch(d -> d.getKind() == Diagnostic.Kind.ERROR)) {
        failure = "javac crashed";
      }
    } catch (RuntimeException | LinkageError | StackOverflowError | AssertionError e) {
      e.printStackTrace();
      failure = String.valueOf(e.getCause() == null ? e : e.getCause());
    }
    for (Diagnostic<? extends JavaFileObject> d : found.getDiagnostics()) {
      if (d.getKind() == Diagnostic.Kind.ERROR) {
        boolean inSource = d.getSource() != null && d.getSource().getKind() == JavaFileObject.Kind.SOURCE;
        write("error", inSource ? d.getSource().getName() : "", d.getCode(), d.getLineNumber(), inSource ? column(d) : 1,
            d.getMessage(Locale.ROOT));
      }
    }
    write("end", failure, String.join("/", asked), String.join("/", loaded));
    out.flush();
  }

  /** Returns a manager that notes the base name of each resource that it or its class loader is asked for. */
  private static StandardJavaFileManager watched(StandardJavaFileManager manager, Set<String> asked, Set<String> loaded) {
    InvocationHandler handler = (proxy, method, args) -> {
      if (method.getName().startsWith("getFileFor")) {
        asked.add(baseName(String.valueOf(args[2])));
      }
      try {
        Object result = method.invoke(manager, args);
        return result instanceof URLClassLoader ? watched((URLClassLoader) result, loaded) : result;
      } catch (InvocationTargetException e) {
        throw e.getCause();
      }
    };
    return (StandardJavaFileManager) Proxy.newProxyInstance(
        JavacWorker.class.getClassLoader(), new Class<?>[] {StandardJavaFileManager.class}, handler);
  }

  private static URLClassLoader watched(URLClassLoader unused, Set<String> loaded) {
    return new URLClassLoader(unused.getURLs(), unused.getParent()) {
      @Override
      public URL findResource(String name) {
        loaded.add(baseName(name));
        return super.findResource(name);
      }

      @Override
      public Enumeration<URL> findResources(String name) throws IOException {
        loaded.add(baseName(name));
        return super.findResources(name);
      }
    };
  }

  private static String baseName(String name) {
    return name.substring(name.lastIndexOf('/') + 1);
  }

  /** Counts a tab as one column, which javac does not. */
  private static long column(Diagnostic<? extends JavaFileObject> d) {
    try {
      CharSequence text = d.getSource().getCharContent(true);
      int start = (int) Math.min(d.getPosition(), text.length());
      while (start > 0 && text.charAt(start - 1) != '\n') {
        start--;
      }
      return d.getPosition() - start + 1;
    } catch (IOException | RuntimeException e) {
      return d.getColumnNumber();
    }
  }

  private void write(Object... fields) throws IOException {
    for (Object field : fields) {
      out.write(String.valueOf(field).replace('\0', ' '));
      out.write(0);
    }
  }

  private List<String> readList() throws IOException {
    List<String> list = new ArrayList<>();
    for (int count = Integer.parseInt(read()); count > 0; count--) {
      list.add(read());
    }
    return list;
  }

  private String read() throws IOException {
    StringBuilder field = new StringBuilder();
    for (int c = in.read(); c != 0; c = in.read()) {
      if (c < 0) {
        System.exit(0);
      }
      field.append((char) c);
    }
    return field.toString();
  }
}
