package units;

public class Mile implements Unit {
    private static final double METRES = 1609.344;

    @Override
    public double toBase(double value) {
        return value * METRES;
    }
}
