package jatlas.jdtls;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.reflect.TypeToken;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.jdt.ls.core.internal.IContentProvider;
import org.eclipse.jdt.ls.core.internal.JavaLanguageServerPlugin;
import org.eclipse.jdt.ls.core.internal.handlers.JDTLanguageServer;
import org.eclipse.jdt.ls.core.internal.handlers.WorkspaceDiagnosticsHandler;

/**
 * Answers the requests of bundle.go. They come as the address of a document, "jatlas:" and in
 * Base64 the path of a JSON file, because a content provider is the one extension that does not wait for the indexer.
 */
public final class Requests implements IContentProvider {
  private static final Gson GSON = new Gson();

  record Request(String method, JsonElement params) {}

  record Reply(String error, Object result) {}

  /** Eclipse makes one for each request. */
  public Requests() {}

  @Override
  public String getContent(URI uri, IProgressMonitor monitor) {
    try {
      String file = new String(Base64.getUrlDecoder().decode(uri.getRawSchemeSpecificPart()), StandardCharsets.UTF_8);
      Request request = GSON.fromJson(Files.readString(Path.of(file)), Request.class);
      return GSON.toJson(new Reply(null, answer(request.method(), request.params(), monitor)));
    } catch (CoreException | IOException | InterruptedException | RuntimeException | LinkageError e) {
      JavaLanguageServerPlugin.logException("A request of jatlas failed", e);
      return GSON.toJson(new Reply(e.toString(), null));
    }
  }

  private static Object answer(String method, JsonElement params, IProgressMonitor monitor) throws CoreException, InterruptedException {
    Object result = null;
    switch (method) {
      case "awaitStartup" -> awaitStartup();
      case "refresh" -> Refresher.refresh(GSON.fromJson(params, new TypeToken<Map<String, List<String>>>() {}));
      case "markers" -> result = Markers.read(GSON.fromJson(params, Markers.Query.class));
      case "openProject" -> Projects.open(GSON.fromJson(params, Projects.Spec.class));
      case "keepProjects" -> Projects.keep(GSON.fromJson(params, new TypeToken<List<String>>() {}));
      case "buildProject" -> result = Projects.build(GSON.fromJson(params, Projects.Build.class));
      case "names" -> result = Names.resolve(GSON.fromJson(params, Names.Query.class), monitor);
      case "signature" -> result = Signatures.change(GSON.fromJson(params, Signatures.Request.class), monitor);
      case "move" -> result = Refactorings.move(GSON.fromJson(params, Refactorings.Move.class), monitor);
      case "repairs" -> result = Repairs.find(params.getAsString(), monitor);
      case "saveIndexes" -> Indexer.save(monitor);
      default -> throw new IllegalArgumentException(method);
    }
    return result;
  }

  /** Waits for the job that follows the import, then stops the diagnostics that nobody reads. */
  private static void awaitStartup() throws InterruptedException {
    Job.getJobManager().join(JDTLanguageServer.JAVA_LSP_INITIALIZE_WORKSPACE, null);
    try {
      Field field = JDTLanguageServer.class.getDeclaredField("workspaceDiagnosticsHandler");
      field.setAccessible(true);
      if (field.get(JavaLanguageServerPlugin.getInstance().getProtocol()) instanceof WorkspaceDiagnosticsHandler handler) {
        handler.removeResourceChangeListener();
      }
    } catch (ReflectiveOperationException e) {
      JavaLanguageServerPlugin.logInfo("Diagnostics are still published, which only costs time: " + e);
    }
  }
}
