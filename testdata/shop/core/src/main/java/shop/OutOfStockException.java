package shop;

public class OutOfStockException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public OutOfStockException(String sku) {
        super(sku + " is out of stock");
    }
}
