package shop.data;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import shop.OrderMapper;
import shop.OrderPlaced;

class LedgerTest extends DatabaseFixture {
    @Test
    void sumsPlacedOrders() {
        Ledger ledger = new Ledger(session.getMapper(OrderMapper.class));
        ledger.onPlaced(new OrderPlaced("ada", 1200));
        ledger.onPlaced(new OrderPlaced("bob", 50));
        assertEquals("12.50 EUR", ledger.revenue());
    }
}
