package shop;

/** Takes a share off orders of many pieces. */
public class BulkDiscount implements Discount {
    private final int percent;

    public BulkDiscount(int percent) {
        this.percent = percent;
    }

    @Override
    public long on(Order order) {
        int pieces = order.getLines().stream().mapToInt(Order.Line::getQuantity).sum();
        return pieces >= Limits.BULK_QUANTITY ? Money.percent(order.total(), percent) : 0;
    }
}
