package shop;

/** The articles in stock. The data module implements it. */
public interface Inventory {
    /** Returns how many pieces can be ordered. */
    int available(String sku);

    /**
     * Takes pieces out of stock.
     *
     * @throws OutOfStockException if there are too few
     */
    void reserve(String sku, int quantity);
}
