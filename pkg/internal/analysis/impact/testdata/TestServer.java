import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs a module's tests again and again in one JVM, which has the libraries on its classpath. Each line of input is the
 * project's own classpath, test classes first, and is loaded afresh. The output is "started" and "failed" lines with a
 * test's name, and then "done".
 */
public class TestServer implements TestExecutionListener {
    static final PrintStream OUT = System.out;
    TestPlan plan;

    public static void main(String[] args) throws Exception {
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            List<URL> urls = new ArrayList<>();
            String[] paths = line.split(File.pathSeparator);
            for (String path : paths) {
                urls.add(Path.of(path).toUri().toURL());
            }
            Thread.currentThread().setContextClassLoader(new URLClassLoader(urls.toArray(URL[]::new), TestServer.class.getClassLoader()));
            var request = LauncherDiscoveryRequestBuilder.request().selectors(DiscoverySelectors.selectClasspathRoots(Set.of(Path.of(paths[0]))));
            LauncherFactory.create().execute(request.build(), new TestServer());
            OUT.println("done");
        }
        Runtime.getRuntime().halt(0);
    }

    @Override
    public void testPlanExecutionStarted(TestPlan started) {
        plan = started;
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        print("started", test);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            print("failed", test);
            plan.getDescendants(test).forEach(inner -> print("failed", inner));
        }
    }

    static void print(String event, TestIdentifier test) {
        if (test.getSource().orElse(null) instanceof MethodSource method) {
            OUT.println(event + " " + method.getClassName() + "#" + method.getMethodName());
        }
    }
}
