package jatlas.agent;

import java.lang.instrument.Instrumentation;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.nio.Buffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CharsetEncoder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Takes a fingerprint of all that can be reached from an object, without running any of the project's code. */
final class Heap {
    /** Stands for the fingerprint of what is too large, cannot be read, or has a life of its own. */
    static final long UNKNOWN = 1;

    private static final int MAX_OBJECTS = 20_000;

    /** Classes that never change, or whose state no result depends on. */
    private static final Pattern LEAVES = Pattern.compile("java\\.lang\\.(String|Class|Module|Boolean|Character|Byte|Short|Integer|Long|Float|Double)"
        + "|java\\.(lang\\.(reflect|invoke)|math|time|util\\.logging)\\..*|java\\.util\\.(regex\\.Pattern|Locale)|java\\.io\\.File|sun\\.nio\\.(cs|fs)\\..*"
        + "|(org\\.slf4j|ch\\.qos\\.logback|org\\.apache\\.(logging|log4j|commons\\.logging)|org\\.jboss\\.logging)\\..*");

    /** Pools of threads, which keep no results, and sockets. What lies behind one is as little seen as a database. */
    private static final Pattern CONDUITS = Pattern.compile("java\\.util\\.concurrent\\.(\\w*ThreadPoolExecutor|ForkJoinPool)|java\\.net\\.(Server|Datagram)?Socket"
        + "|sun\\.nio\\.ch\\.\\w*Channel\\w*|io\\.netty\\.channel\\..*(Socket\\w*Channel|EventLoopGroup)");

    static Instrumentation instrumentation;

    /** The instance fields of a class, or null for a leaf. */
    private static final ClassValue<Field[]> FIELDS = new ClassValue<Field[]>() {
        @Override
        protected Field[] computeValue(Class<?> type) {
            if (LEAVES.matcher(type.getName()).matches() || CONDUITS.matcher(type.getName()).matches() || ClassLoader.class.isAssignableFrom(type)) {
                return null;
            }
            List<Field> fields = new ArrayList<>();
            for (Class<?> c = type; c != null && c != Enum.class && c != Reference.class; c = c.getSuperclass()) {
                for (Field field : c.getDeclaredFields()) {
                    boolean isBookkeeping = c.getName().startsWith("java.util.") && !Modifier.isFinal(field.getModifiers())
                        && Arrays.asList("keySet", "values", "entrySet", "modCount").contains(field.getName());
                    if (!Modifier.isStatic(field.getModifiers()) && !isBookkeeping) {
                        fields.add(open(field));
                    }
                }
            }
            return fields.toArray(new Field[0]);
        }
    };

    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    private final ArrayDeque<Object> queue = new ArrayDeque<>();
    private long hash;
    /** Whether nothing that was met can ever change. */
    boolean frozen = true;

    static <T extends AccessibleObject & Member> T open(T member) {
        try {
            member.setAccessible(true);
        } catch (RuntimeException closed) { // from Java 9 on
            try {
                Class<?> owner = member.getDeclaringClass();
                java.lang.reflect.Method moduleOf = Class.class.getMethod("getModule");
                String name = owner.getName().substring(0, owner.getName().lastIndexOf('.'));
                Instrumentation.class.getMethod("redefineModule", moduleOf.getReturnType(), Set.class, Map.class, Map.class, Set.class, Map.class)
                    .invoke(instrumentation, moduleOf.invoke(owner), Collections.emptySet(), Collections.emptyMap(),
                        Collections.singletonMap(name, Collections.singleton(moduleOf.invoke(Heap.class))), Collections.emptySet(), Collections.emptyMap());
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
            member.setAccessible(true);
        }
        return member;
    }

    /** Returns UNKNOWN or an even number other than 0. */
    long fingerprint(Object root) {
        try {
            add(root);
            while (!queue.isEmpty()) {
                Object next = queue.poll();
                if (seen.size() > MAX_OBJECTS || next instanceof Thread || next instanceof ClassValue) {
                    return UNKNOWN;
                }
                visit(next);
            }
        } catch (ReflectiveOperationException | RuntimeException | LinkageError | StackOverflowError e) {
            return UNKNOWN;
        }
        return hash << 2 | 2;
    }

    /** Returns the number of objects that were looked at. */
    int size() {
        return seen.size();
    }

    private void mix(long value) {
        hash = (hash + value) * 0x9E3779B97F4A7C15L;
        hash ^= hash >>> 29;
    }

    private void add(Object object) {
        mix(System.identityHashCode(object) + 1L);
        if (object != null && !(object instanceof String) && (object.getClass().isArray() || FIELDS.get(object.getClass()) != null) && seen.add(object)) {
            queue.add(object);
        }
    }

    private void visit(Object object) throws ReflectiveOperationException {
        if (object.getClass().isArray()) {
            frozen = false;
            if (object instanceof Object[]) {
                for (Object element : (Object[]) object) {
                    add(element);
                }
            } else {
                mix(Arrays.deepHashCode(new Object[] {object}));
            }
            return;
        }
        if (object instanceof Reference) {
            frozen = false;
            add(((Reference<?>) object).get());
        } else if (object instanceof ThreadLocal) {
            frozen = false;
            visitLocal(object);
        }
        for (Field field : FIELDS.get(object.getClass())) {
            frozen &= Modifier.isFinal(field.getModifiers());
            Object value = field.get(object);
            if (field.getType().isPrimitive()) {
                mix(value.hashCode());
            } else {
                add(value);
            }
        }
    }

    /** Adds what each thread holds in a ThreadLocal. Asking it would make a value. */
    private void visitLocal(Object local) throws ReflectiveOperationException {
        ThreadGroup group = Thread.currentThread().getThreadGroup();
        while (group.getParent() != null) {
            group = group.getParent();
        }
        Thread[] threads = new Thread[2 * group.activeCount()];
        Field maps = open(Thread.class.getDeclaredField(local instanceof InheritableThreadLocal ? "inheritableThreadLocals" : "threadLocals"));
        Field table = open(maps.getType().getDeclaredField("table"));
        Field value = open(table.getType().getComponentType().getDeclaredField("value"));
        for (int i = group.enumerate(threads) - 1; i >= 0; i--) {
            Object map = maps.get(threads[i]);
            for (Object entry : map == null ? new Object[0] : (Object[]) table.get(map)) {
                if (entry != null && ((Reference<?>) entry).get() == local) {
                    addLocal((Reference<?>) entry, value.get(entry));
                }
            }
        }
    }

    /**
     * Drops a thread's scratch objects: a soft pool or buffer, as the collector may at any time, and a coder of
     * text, which any new thread lacks too. The next test then makes its own, and shares nothing through them.
     */
    private void addLocal(Reference<?> entry, Object value) {
        if (value != null && value.getClass() == SoftReference.class && isPool(((Reference<?>) value).get())) {
            ((Reference<?>) value).clear();
        } else if (value instanceof CharsetEncoder || value instanceof CharsetDecoder) {
            entry.clear();
        } else if (value != null) {
            add(value);
        }
    }

    private static boolean isPool(Object held) {
        return held == null || held.getClass().isArray() || held instanceof Collection || held instanceof StringBuilder || held instanceof Buffer;
    }
}
