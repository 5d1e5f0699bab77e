import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import javax.tools.ToolProvider;
import org.eclipse.jdt.core.compiler.batch.BatchCompiler;

/** Runs many compiles in one JVM. Each line of the named file is "javac" or "ecj" and its arguments, parted by tabs. */
public class CompileAll {
    public static void main(String[] args) throws Exception {
        PrintWriter out = new PrintWriter(System.out, true);
        for (String line : Files.readAllLines(Path.of(args[0]))) {
            String[] words = line.split("\t");
            String[] rest = Arrays.copyOfRange(words, 1, words.length);
            boolean compiled = words[0].equals("ecj")
                    ? BatchCompiler.compile(rest, out, out, null)
                    : ToolProvider.getSystemJavaCompiler().run(null, null, null, rest) == 0;
            if (!compiled) {
                throw new IllegalStateException(line);
            }
        }
    }
}
