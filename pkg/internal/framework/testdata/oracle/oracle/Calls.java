package oracle;

import java.lang.StackWalker.StackFrame;
import java.util.List;

/** Runs a class's main method, so that the methods which it reaches can report their callers. */
public class Calls {
    public static void main(String[] args) throws Exception {
        Class.forName(args[0]).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
    }

    /** Prints an edge to the caller from its own caller. Neither has parameters. */
    public static void reached() {
        List<StackFrame> frames = StackWalker.getInstance().walk(all -> all.skip(1).limit(2).toList());
        System.out.println("dispatch " + id(frames.get(1)) + " -> " + id(frames.get(0)));
    }

    private static String id(StackFrame frame) {
        return frame.getClassName() + "#" + frame.getMethodName() + "()";
    }
}
