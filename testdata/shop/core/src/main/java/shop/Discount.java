package shop;

/** A rule that lowers the price of an order. */
@FunctionalInterface
public interface Discount {
    /** Returns the cents to take off. */
    long on(Order order);

    /** Returns what is left to pay, which is never negative. */
    default long apply(Order order) {
        return Math.max(0, order.total() - on(order));
    }
}
