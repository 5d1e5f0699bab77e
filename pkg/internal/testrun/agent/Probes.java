package jatlas.agent;

import java.io.File;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.ObjIntConsumer;

/** What rewritten code calls. It is the agent's one class that the project can see, and lies on the boot class path. */
public final class Probes {
    static final int CAPACITY = 1 << 20;

    /** The events that are no probe. Any other number is that of a field which is about to be used. */
    public static final int PLATFORM_START = -1, PLATFORM_END = -2, JUNIT4_START = -3, JUNIT4_END = -4, TESTNG_START = -5, TESTNG_END = -6;
    public static final int INIT_START = -7, INIT_END = -8, OPEN = -9, PROPERTY = -10;

    public static final boolean[] HIT = new boolean[CAPACITY];
    /** By field: whether the present test has used it, and what it last held. */
    public static final boolean[] USED = new boolean[CAPACITY];
    public static final Object[] VALUES = new Object[CAPACITY];

    private static ObjIntConsumer<Object> recorder;

    private Probes() {}

    /** Starts the recorder in a class loader of its own, so that its ASM and its access to the JDK stay its own. */
    @SuppressWarnings("unchecked")
    public static void premain(String folder, Instrumentation instrumentation) {
        lendTo("net.bytebuddy.agent.Installer", instrumentation);
        if (!new File(folder, "classes").exists()) { // Nothing is to be recorded.
            return;
        }
        try {
            File home = new File(folder, "agent");
            URL[] path = {new File(home, "recorder.jar").toURI().toURL(), new File(home, "asm.jar").toURI().toURL()};
            recorder = (ObjIntConsumer<Object>) new URLClassLoader(path, null).loadClass("jatlas.agent.Recorder")
                .getConstructor(File.class, Instrumentation.class).newInstance(new File(folder), instrumentation);
        } catch (Exception | LinkageError e) {
            System.err.println("jatlas records nothing in this JVM: " + e);
        }
    }

    /** Starts an agent that would attach itself later, as Mockito's does. That needs a file in /tmp, where tests may not write. */
    private static void lendTo(String agent, Instrumentation instrumentation) {
        try {
            ClassLoader.getSystemClassLoader().loadClass(agent).getMethod("premain", String.class, Instrumentation.class).invoke(null, "", instrumentation);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            // The tests do not have it.
        }
    }

    public static void hit(int probe) {
        HIT[probe] = true;
    }

    public static void read(Object value, int field) {
        HIT[field] = true;
        if (!USED[field] || VALUES[field] != value) {
            hold(value, field);
            recorder.accept(null, field);
        }
    }

    public static void hold(Object value, int field) {
        USED[field] = true;
        VALUES[field] = value;
    }

    public static void event(Object subject, int event) {
        if (recorder != null) { // It opens files as it starts.
            recorder.accept(subject, event);
        }
    }
}
