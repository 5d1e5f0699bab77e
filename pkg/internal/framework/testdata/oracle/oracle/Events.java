package oracle;

import java.lang.reflect.Method;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** Runs each public method of a package's Publisher in a context, so that its listeners can report. */
public class Events {
    private static Method running;

    public static void main(String[] args) throws Exception {
        try (var context = new AnnotationConfigApplicationContext(args[0])) {
            Object publisher = context.getBean("publisher");
            for (Method method : publisher.getClass().getDeclaredMethods()) {
                if (java.lang.reflect.Modifier.isPublic(method.getModifiers())) {
                    running = method;
                    method.invoke(publisher);
                    running = null;
                }
            }
        }
    }

    /** Prints an edge from the running publisher to the caller. */
    public static void heard() {
        if (running == null) {
            return;
        }
        var frame = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).walk(frames -> frames.skip(1).findFirst()).get();
        try {
            Method listener = frame.getDeclaringClass().getDeclaredMethod(frame.getMethodName(), frame.getMethodType().parameterArray());
            System.out.println("event " + Names.id(running) + " -> " + Names.id(listener));
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException(e);
        }
    }
}
