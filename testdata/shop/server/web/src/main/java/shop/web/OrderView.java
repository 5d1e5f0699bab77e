package shop.web;

import shop.Money;
import shop.Order;

/** An order as clients see it. Only Jackson calls the getters. */
public class OrderView {
    private final Order order;

    OrderView(Order order) {
        this.order = order;
    }

    public long getId() {
        return order.getId();
    }

    public String getStatus() {
        return order.getStatus().name();
    }

    public String getTotal() {
        return Money.format(order.total());
    }
}
