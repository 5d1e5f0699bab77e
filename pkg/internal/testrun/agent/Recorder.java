package jatlas.agent;

import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.lang.annotation.Annotation;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ObjIntConsumer;
import java.util.regex.Pattern;

/** Writes one JVM's trace, which trace.go describes and reads. */
public final class Recorder implements ObjIntConsumer<Object> {
    /** What a method with one of these annotations does is for tests of any class, so it counts for all. */
    private static final Pattern FOR_ALL = Pattern.compile("org\\.testng\\.annotations\\.(DataProvider|Factory|(Before|After)(Suite|Test|Groups))");
    /** The names of properties that a trace can spell. */
    private static final Pattern KEY = Pattern.compile("[ -~]+");
    private static final int FOR_ALL_START = Integer.MIN_VALUE;

    private final PrintWriter out;
    private final Reads reads;
    private final Map<String, Integer> probes = new HashMap<>();
    private final Map<Integer, Shared> fields = new ConcurrentHashMap<>();
    private final Map<String, Boolean> roomy = new HashMap<>();
    private int count;

    /** The events that began the open tests and containers, and the one thread that may report on them. */
    private final ArrayDeque<Integer> open = new ArrayDeque<>();
    private Thread runner;
    /** What the JUnit Platform has open on other threads meanwhile. */
    private final Set<Object> beside = ConcurrentHashMap.newKeySet();
    private volatile boolean spoiled;

    public Recorder(File folder, Instrumentation instrumentation) throws IOException {
        List<String> classes = Files.readAllLines(new File(folder, "classes").toPath());
        out = new PrintWriter(File.createTempFile("jvm", ".trace", folder), "UTF-8");
        Heap.instrumentation = instrumentation;
        Rewriter rewriter = new Rewriter(this, new HashSet<>(classes));
        instrumentation.addTransformer(rewriter);
        reads = new Reads(this, new HashSet<>(Files.readAllLines(new File(folder, "resources").toPath())), rewriter::isOwn);
        reads.watch(instrumentation);
    }

    /** Returns the first of the probes for some kinds of use of a member. */
    synchronized int probe(String kinds, String owner, String member) {
        String name = owner.replace('/', '.') + "\t" + member;
        Integer first = probes.get(kinds + name);
        if (first == null) {
            if (count + kinds.length() > Probes.CAPACITY) {
                throw new IllegalStateException("too many methods");
            }
            first = count;
            probes.put(kinds + name, first);
            for (char kind : kinds.toCharArray()) {
                out.print(kind + "\t" + name + "\n");
                count++;
            }
            if (spoiled) { // No event will, and the names say whose records are in doubt.
                out.flush();
            }
        }
        return first;
    }

    /** Reports whether a class's branches have probes, however often it is loaded. Half of all are kept for methods and fields. */
    synchronized boolean hasRoomFor(String owner) {
        roomy.putIfAbsent(owner, count < Probes.CAPACITY / 2);
        return roomy.get(owner);
    }

    synchronized void note(CharSequence lines) {
        out.append(lines);
    }

    synchronized Shared field(String owner, String name) {
        int probe = probe("rwu", owner, name);
        fields.putIfAbsent(probe, owner.equals(SystemProperty.OWNER) ? new SystemProperty(name, probe) : new StaticField(owner, probe));
        return fields.get(probe);
    }

    synchronized void spoil(Object cause) {
        if (!spoiled) {
            out.print("!\t" + cause.toString().replace('\n', ' ') + "\n");
            out.flush();
        }
        spoiled = true;
    }

    /** Objects are looked at outside the lock, since that may load classes. */
    @Override
    public void accept(Object subject, int event) {
        try {
            if (spoiled) {
                return;
            } else if (event >= 0) {
                fields.get(event).beforeUse();
            } else if (event == Probes.PROPERTY) {
                boolean isKey = subject instanceof String && KEY.matcher((String) subject).matches();
                Probes.read(null, field(SystemProperty.OWNER, isKey ? (String) subject : SystemProperty.ALL).probe);
            } else if (event == Probes.OPEN) {
                reads.opened(String.valueOf(subject));
            } else if (event == Probes.INIT_START) {
                write("{\t" + subject);
            } else if (event == Probes.INIT_END) {
                for (Shared field : fields.values()) {
                    if (field.owner.equals(subject)) {
                        field.afterInitializer();
                    }
                }
                write("}\t" + subject);
            } else if (event == Probes.PLATFORM_START && isBesideTheRunner() && beside.add(subject)) {
                write("(\t" + platformName(subject));
            } else if (event == Probes.PLATFORM_END && beside.contains(subject)) {
                write(")");
                beside.remove(subject);
            } else if (follows(event == Probes.TESTNG_START && isForAll(subject) ? FOR_ALL_START : event)) {
                if (beside.isEmpty()) { // Other tests may still be at work on them.
                    lookAtFields();
                }
                write(lineFor(subject, event));
            }
        } catch (ReflectiveOperationException | RuntimeException | LinkageError | VirtualMachineError e) {
            spoil(e);
        }
    }

    private void lookAtFields() {
        for (Shared field : fields.values()) {
            field.afterTest();
            long state = field.stateLeft();
            if (state != 0) {
                out.print("=\t" + (field.probe + 1) + "\t" + state + "\n");
            }
        }
    }

    private synchronized boolean isBesideTheRunner() {
        return runner != Thread.currentThread() && open.contains(Probes.PLATFORM_START);
    }

    /** Keeps track of what is open, and reports whether an event counts. */
    private synchronized boolean follows(int event) {
        if (event <= Probes.JUNIT4_START && open.contains(Probes.PLATFORM_START)) {
            return false; // The platform reports it too.
        }
        boolean endsAnEngine = event == Probes.PLATFORM_END && open.size() == 1; // The launcher tells that on its own thread.
        if (!open.isEmpty() && runner != Thread.currentThread() && !endsAnEngine) {
            spoil("tests run in parallel");
            return false;
        }
        runner = Thread.currentThread();
        if (event == Probes.PLATFORM_END || event == Probes.JUNIT4_END || event == Probes.TESTNG_END) {
            return open.pop() != FOR_ALL_START;
        }
        open.push(event);
        return event != FOR_ALL_START;
    }

    private static boolean isForAll(Object invocation) {
        for (Annotation annotation : ((Method) ((Object[]) invocation)[0]).getAnnotations()) {
            if (FOR_ALL.matcher(annotation.annotationType().getName()).matches()) {
                return true;
            }
        }
        return false;
    }

    private static String lineFor(Object subject, int event) throws ReflectiveOperationException {
        switch (event) {
            case Probes.PLATFORM_START:
                return ">\t" + platformName(subject);
            case Probes.JUNIT4_START:
                return ">\t" + (subject instanceof Object[] ? "\t" : junit4Name(subject));
            case Probes.TESTNG_START: // Set-up is traced as a test of its class, whose instance they share.
                Method method = (Method) ((Object[]) subject)[0];
                Object instance = ((Object[]) subject)[1];
                return ">\t" + (instance == null ? method.getDeclaringClass() : instance.getClass()).getName() + "\t" + method.getName();
            default:
                return "<";
        }
    }

    /** Writes the probes that were hit since the last event, and then this one. */
    private synchronized void write(String event) {
        StringBuilder text = new StringBuilder("+");
        boolean[] hit = Probes.HIT;
        for (int i = 0, end = count; i < end; i++) {
            if (hit[i]) {
                hit[i] = false;
                text.append('\t').append(i);
            }
        }
        out.print(text.append('\n').append(event).append('\n'));
        out.flush();
    }

    private static Object call(Object object, String method) throws ReflectiveOperationException {
        return Heap.open(object.getClass().getMethod(method)).invoke(object);
    }

    /** Only JUnit's own engines are known to report a test before all of its work. */
    private static String platformName(Object descriptor) throws ReflectiveOperationException {
        String id = call(descriptor, "getUniqueId").toString();
        Object source = ((Optional<?>) call(descriptor, "getSource")).orElse(null);
        if (source == null || !source.getClass().getName().endsWith(".MethodSource") || !id.contains("[engine:junit-jupiter]") && !id.contains("[engine:junit-vintage]")) {
            return "\t";
        }
        return call(source, "getClassName") + "\t" + call(source, "getMethodName");
    }

    private static String junit4Name(Object description) throws ReflectiveOperationException {
        Object method = call(description, "getMethodName");
        return method == null ? "\t" : call(description, "getClassName") + "\t" + method.toString().replaceAll("\\s", " ");
    }
}
