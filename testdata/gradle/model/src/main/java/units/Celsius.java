package units;

public class Celsius implements Unit {
    @Override
    public double toBase(double value) {
        return value + 273.15;
    }
}
