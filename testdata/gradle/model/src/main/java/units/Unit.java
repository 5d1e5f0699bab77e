package units;

/** A unit of measure, defined by its relation to the SI base unit. */
public interface Unit {
    double toBase(double value);
}
