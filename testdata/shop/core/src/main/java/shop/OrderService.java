package shop;

import java.util.List;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Places, finds and cancels orders. */
@Service
public class OrderService {
    private final OrderRepository orders;
    private final Inventory inventory;
    private final Discount discount;
    private final ApplicationEventPublisher events;

    public OrderService(OrderRepository orders, Inventory inventory, Discount discount, ApplicationEventPublisher events) {
        this.orders = orders;
        this.inventory = inventory;
        this.discount = discount;
        this.events = events;
    }

    /** Reserves the stock for an order, saves it and announces it. */
    @Transactional
    public Order place(Order order) {
        order.moveTo(Status.PLACED);
        for (Order.Line line : order.getLines()) {
            inventory.reserve(line.getSku(), line.getQuantity());
        }
        long cents = discount.apply(order);
        Order saved = orders.save(order);
        events.publishEvent(new OrderPlaced(saved.getCustomer(), cents));
        return saved;
    }

    @Transactional
    public void cancel(long id) {
        find(id).moveTo(Status.CANCELLED);
        events.publishEvent(new OrderCancelled(id));
    }

    public Order find(long id) {
        return orders.findById(id).orElseThrow();
    }

    public List<Order> find(String customer) {
        return orders.findByCustomer(customer);
    }

    public long placedCount() {
        return orders.countIn(Status.PLACED);
    }
}
