package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class BulkDiscountTest extends DiscountContract {
    @Override
    Discount discount() {
        return new BulkDiscount(10);
    }

    @Test
    void startsAtTenPieces() {
        assertEquals(0, discount().on(new Order("ada").add("tea", 9, 100)));
        assertEquals(120, discount().on(new Order("ada").add("tea", 10, 100)));
    }
}
