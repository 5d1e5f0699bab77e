package tour;

import java.util.*;
import static java.lang.Math.max;
import module java.sql;

/** The constructs that an outline can get wrong. class NotOne {} */
public class Tour<T extends Number> {
    private final Map<String, Integer> first = new HashMap<String, Integer>(), second[] = null;
    boolean less = 1 < max(2, 3), greater = 1 > 2;
    char brace = '{', quote = '\'', slash = '\\';
    String block = """
        class NotOne { \""" "" }
        """, notAnEscape = "\\u0022";
    int record, sealed, non, permits = non-permits();
    Class<?> literal = Tour.class;
    Runnable task = new Runnable() {
        @Override public void run() { new Object() { int deep() { return 1; } }; }
    };
    // The escape ends this comment: \u000a int \u0065sc\uu0061ped;

    static { class Local { Local(int a) {} } }
    { record = 1; }

    Tour() {}
    <X extends CharSequence> Tour(X x, T t) {}

    /**
     * Picks one.
     *
     * @param b the choice
     */
    @SuppressWarnings({"a}", "b"})
    static public <A extends Comparable<A> & Cloneable, B extends A> B pick(
            B b, /* why */ List<? super A>[] lists, int... more) throws Exception {
        return b;
    }

    int permits() { return 0; }
    void when(java.util.Date date) {}
    void when(java.sql.Date date) {}
    void entry(HashMap.Entry<T, T> entry, int grid[][]) {}
    int old(Tour<T> this)[] { return new int[] {1}; }
    <T> void shadow(T t) {}
    void shadow(T t) {}

    void locals(String captured, Object record) {
        final class Local {
            Local() { captured.length(); }
            Local(String own) { captured.concat(own); }
            class Member { Member(long n) {} }
        }
        @Deprecated record Pair(int a, int b) {}
        enum Mode { ON }
        interface Port { void open(); }
        if (record instanceof Pair(int a, int b)) { new Local(); }
        for (int i = 0; i < 1; i++) { new Thread(new Runnable() { public void run() {} }) { public void start() {} }; }
        new StringBuilder().append(new Object() { int early() { return 1; } })
                .append(new Object() { int late() { return 2; } });
        this.new Inner(1) { void sub() {} };
    }

    class Inner {
        Inner(int n) {}
        Inner(Tour<T> other, int n) {}
    }

    /// A point,
    /// in Markdown.
    record Point<P>(@Deprecated P x, int... rest) implements Shape {
        Point { Objects.requireNonNull(x); }
        Point(P x) { this(x, 0); }
        public P x() { return x; }
    }

    sealed interface Shape permits Point, Open {
        default double area() { return 0; }
        class Implied { Implied(int n) {} }
    }

    non-sealed interface Open extends Shape {}

    enum Level {
        /** Low. */ @Deprecated LOW(1) { @Override int weight() { return 0; } },
        HIGH("x", 2),;
        Level(int n) {}
        Level(String s, int n) {}
        int weight() { return 1; }
    }

    @interface Mark { String[] value() default {"x", "y"}; int 数量(); }
}

class Second {};
