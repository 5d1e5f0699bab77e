package jatlas.agent;

/** The JVM's properties, as one field. A test that puts them back as it found them has not changed them. */
final class SystemProperties extends StaticField {
    private int found;

    SystemProperties(String owner, int probe) {
        super(owner, probe);
    }

    @Override
    void beforeUse() {
        found = System.getProperties().hashCode();
    }

    @Override
    void afterTest() {
        if (Probes.USED[probe] && found != System.getProperties().hashCode()) {
            Probes.hit(probe + 1);
        }
        Probes.USED[probe] = false;
    }

    @Override
    long stateLeft() {
        return Probes.HIT[probe + 1] ? System.getProperties().hashCode() : 0;
    }
}
