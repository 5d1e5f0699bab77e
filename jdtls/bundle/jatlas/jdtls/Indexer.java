package jatlas.jdtls;

import java.lang.reflect.Field;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.jobs.IJobChangeEvent;
import org.eclipse.core.runtime.jobs.IJobChangeListener;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.core.runtime.jobs.JobChangeAdapter;
import org.eclipse.jdt.internal.core.ClasspathEntry;
import org.eclipse.jdt.internal.core.JavaModelManager;
import org.eclipse.jdt.internal.core.search.indexing.IndexManager;
import org.eclipse.jdt.internal.core.search.processing.JobManager;
import org.eclipse.jdt.ls.core.internal.JavaLanguageServerPlugin;
import org.eclipse.jdt.ls.core.internal.handlers.IndexUtils;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;

/**
 * Holds the search indexer back until something waits for it. The compiler does not use the index,
 * and most servers are never asked to search.
 */
public final class Indexer implements BundleActivator {
  private static final String SHARED_INDEX = "jdt.core.sharedIndexLocation";
  private static final long POLL_MILLIS = 200;

  private static volatile boolean deferred;

  private volatile Job indexCheck;

  /** Puts off the search by which JDT.LS checks the index of the JDK at start-up. */
  private final IJobChangeListener deferIndexCheck = new JobChangeAdapter() {
    @Override
    public void aboutToRun(IJobChangeEvent event) {
      if (deferred && event.getJob().getName().equals("Check JDK Index")) {
        indexCheck = event.getJob();
        indexCheck.cancel();
      }
    }
  };

  /** The framework makes one when the bundle starts, which is before the import. */
  public Indexer() {}

  @Override
  public void start(BundleContext context) {
    if (!Boolean.getBoolean("jatlas.deferIndexing")) {
      return;
    }
    try {
      Field clients = JobManager.class.getDeclaredField("awaitingClients");
      clients.setAccessible(true);
      // This class must have read the shared folder's name before it is hidden.
      Class.forName(ClasspathEntry.class.getName());
      IndexManager indexer = JavaModelManager.getIndexManager();
      defer(indexer, (AtomicInteger) clients.get(indexer));
    } catch (ReflectiveOperationException | ClassCastException e) {
      JavaLanguageServerPlugin.logInfo("Indexing is not deferred, which only costs time: " + e);
    }
  }

  private void defer(IndexManager indexer, AtomicInteger waiting) {
    // Start-up waits for the indexer if it has indexes to share.
    String shared = System.clearProperty(SHARED_INDEX);
    deferred = true;
    indexer.disable();
    Job.getJobManager().addJobChangeListener(deferIndexCheck);
    Thread thread = new Thread(() -> {
      try {
        while (waiting.get() == 0) {
          Thread.sleep(POLL_MILLIS);
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      resume(indexer, shared);
    }, "Deferred indexing");
    thread.setDaemon(true);
    thread.start();
  }

  private void resume(IndexManager indexer, String shared) {
    JavaLanguageServerPlugin.logInfo("Indexing begins, since a search waits for it");
    deferred = false;
    indexer.enable();
    if (indexCheck != null) {
      indexCheck.schedule();
    }
    if (shared != null) {
      System.setProperty(SHARED_INDEX, shared);
      IndexUtils.copyIndexesToSharedLocation();
    }
  }

  @Override
  public void stop(BundleContext context) {
    Job.getJobManager().removeJobChangeListener(deferIndexCheck);
  }

  /** Finishes and saves any indexing that has begun. Eclipse saves when idle, but not at shutdown. */
  static void save(IProgressMonitor monitor) {
    if (!deferred) {
      IndexManager indexer = JavaModelManager.getIndexManager();
      indexer.waitForIndex(true, monitor);
      indexer.saveIndexes();
    }
  }
}
