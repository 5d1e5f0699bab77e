package jatlas.agent;

/** A static field of the project, through which one test can leave something to another. */
class StaticField {
    /** Once its changes have taken looks at so many objects, it is taken to change whenever it is used. */
    private static final int RESTLESS = 20_000;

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

    /** Returns the fingerprint of what a test that changed it has just left, or 0. */
    long stateLeft() {
        return Probes.HIT[probe + 1] && changes < RESTLESS ? fingerprint : 0;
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
        if (fingerprint == before || before == 0 && heap.frozen) { // Setting the field has a probe of its own.
            return false;
        }
        changes += 1 + heap.size();
        return true;
    }
}
