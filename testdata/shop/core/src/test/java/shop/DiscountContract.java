package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

/** What holds for every discount. Subclasses inherit these tests. */
abstract class DiscountContract {
    abstract Discount discount();

    @Test
    void leavesAnEmptyOrderFree() {
        assertEquals(0, discount().apply(new Order("ada")));
    }

    @Test
    void neverRaisesThePrice() {
        Order order = new Order("ada").add("tea", 20, 500);
        assertTrue(discount().apply(order) <= order.total());
    }
}
