package shop.web;

import java.util.List;
import shop.Order;

/** The body of a request for a new order. */
public record OrderForm(String customer, List<Item> items) {
    public record Item(String sku, int quantity, long unitCents) {}

    Order toOrder() {
        Order order = new Order(customer);
        items.forEach(item -> order.add(item.sku(), item.quantity(), item.unitCents()));
        return order;
    }
}
