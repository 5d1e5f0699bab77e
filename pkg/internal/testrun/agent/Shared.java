package jatlas.agent;

/** A place through which one test can leave something to another. */
abstract class Shared {
    final String owner;
    /** The probe for a read. The next is for a change, and the one after for a change by who knows whom. */
    final int probe;
    /** Whether its object can be had without naming it, as an enum's constant or a runner's rule can. */
    volatile boolean ambient;

    Shared(String owner, int probe) {
        this.owner = owner;
        this.probe = probe;
    }

    abstract void beforeUse();

    /** Hits the probe for a change, if there was one. */
    abstract void afterTest();

    /** Returns the fingerprint of what a test that changed it has just left, or 0. */
    abstract long stateLeft();

    /** What its own class's initializer did to it counts as that initializer's work. */
    void afterInitializer() {}
}
