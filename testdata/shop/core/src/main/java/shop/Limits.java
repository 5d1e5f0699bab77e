package shop;

/** Constants that the compiler copies into the code that names them. */
public final class Limits {
    public static final int MAX_LINES = 3;
    public static final int TAX_PERCENT = 20;
    public static final int BULK_QUANTITY = 10;
    public static final int RESTOCK_LEVEL = 10 * BULK_QUANTITY;
    public static final String CURRENCY = "EUR";

    private Limits() {}
}
