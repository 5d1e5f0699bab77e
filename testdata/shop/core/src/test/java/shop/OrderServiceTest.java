package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OrderServiceTest {
    private final Map<String, Integer> stock = new HashMap<>(Map.of("tea", 5));
    private final List<Object> events = new ArrayList<>();
    private final Inventory inventory = new Inventory() {
        @Override
        public int available(String sku) {
            return stock.get(sku);
        }

        @Override
        public void reserve(String sku, int quantity) {
            stock.merge(sku, -quantity, Integer::sum);
        }
    };
    private OrderService service;

    @BeforeEach
    void newService() {
        OrderRepository echo = (OrderRepository) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {OrderRepository.class}, (proxy, method, args) -> args[0]);
        service = new OrderService(echo, inventory, order -> 200, events::add);
    }

    @Test
    void reservesStock() {
        service.place(new Order("ada").add("tea", 2, 500));
        assertEquals(3, inventory.available("tea"));
    }

    @Test
    void announcesTheDiscountedPrice() {
        service.place(new Order("ada").add("tea", 2, 500));
        assertEquals(List.of(new OrderPlaced("ada", 1000)), events);
    }
}
