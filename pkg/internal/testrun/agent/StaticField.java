package jatlas.agent;

/** A static field of the project, through which one test can leave something to another. */
final class StaticField {
    /** After so many changes it is taken to change whenever it is used, which spares the looking. */
    private static final int RESTLESS = 20;

    final String owner;
    /** The probe for a read. The next is for a change, and the one after for a change by who knows whom. */
    final int probe;
    /** Whether its object can be had without naming the field, as an enum's constant or a runner's rule can. */
    volatile boolean ambient;

    private long fingerprint; // 0 until the first is taken
    private Object frozen;
    private int changes;

    StaticField(String owner, int probe) {
        this.owner = owner;
        this.probe = probe;
    }

    /** Looks before a test's first use, since the object may have been changed through another field. */
    void beforeUse() {
        if (fingerprint != 0 && changes < RESTLESS && !Probes.HIT[probe + 1] && hasChanged()) {
            Probes.hit(probe + 2);
        }
    }

    void afterTest() {
        if ((Probes.USED[probe] || ambient) && (changes >= RESTLESS || hasChanged())) {
            Probes.hit(probe + 1);
        }
        Probes.USED[probe] = false;
    }

    /** What its own class's initializer did to it counts as that initializer's work. */
    void afterInitializer() {
        hasChanged();
    }

    private boolean hasChanged() {
        Object value = Probes.VALUES[probe];
        if (value == frozen && (value != null || fingerprint == 0)) {
            return false;
        }
        Heap heap = new Heap();
        long before = fingerprint;
        fingerprint = heap.fingerprint(value);
        if (fingerprint == Heap.UNKNOWN) {
            changes = RESTLESS;
            frozen = null;
            return true;
        }
        frozen = heap.frozen ? value : null;
        changes += fingerprint == before ? 0 : 1;
        return fingerprint != before;
    }
}
