package jatlas.agent;

import java.util.Objects;

/** One of the JVM's properties, or all, as a field. A test that puts it back as it found it has not changed it. */
final class SystemProperty extends Shared {
    static final String OWNER = "java/lang/System", ALL = "*";

    private final String key;
    private long found;

    SystemProperty(String key, int probe) {
        super(OWNER, probe);
        this.key = key;
    }

    private long state() {
        return (long) Objects.hashCode(key.equals(ALL) ? System.getProperties() : System.getProperty(key)) << 1 | 1;
    }

    @Override
    void beforeUse() {
        found = state();
    }

    @Override
    void afterTest() {
        if (Probes.USED[probe] && found != state()) {
            Probes.hit(probe + 1);
        }
        Probes.USED[probe] = false;
    }

    @Override
    long stateLeft() {
        return Probes.HIT[probe + 1] ? state() : 0;
    }
}
