package jatlas.agent;

/** A static field of the project. It has changed if anything that can be reached from it has. */
final class StaticField extends Shared {
    /** Once its changes have taken looks at so many objects, it is taken to change whenever it is used. */
    private static final int RESTLESS = 20_000;

    private long fingerprint; // 0 until the first is taken
    private Object frozen;
    private int changes;

    StaticField(String owner, int probe) {
        super(owner, probe);
    }

    /** Looks before a test's first use, since the object may have been changed through another field. */
    @Override
    void beforeUse() {
        if (fingerprint != 0 && changes < RESTLESS && !Probes.HIT[probe + 1] && hasChanged()) {
            Probes.hit(probe + 2);
        }
    }

    @Override
    void afterTest() {
        if ((Probes.USED[probe] || ambient) && (changes >= RESTLESS || hasChanged())) {
            Probes.hit(probe + 1);
        }
        Probes.USED[probe] = false;
    }

    @Override
    long stateLeft() {
        return Probes.HIT[probe + 1] && changes < RESTLESS ? fingerprint : 0;
    }

    @Override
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
