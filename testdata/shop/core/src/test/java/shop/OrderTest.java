package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class OrderTest {
    private Order order;

    @BeforeEach
    void newOrder() {
        order = new Order("ada");
    }

    @Test
    void startsOpen() {
        assertEquals(Status.OPEN, order.getStatus());
    }

    @Test
    void namesItsCustomer() {
        assertEquals("order of ada", String.valueOf(order));
    }

    @Test
    void cannotBeCancelledBeforeItIsPlaced() {
        assertThrows(IllegalStateException.class, () -> order.moveTo(Status.CANCELLED));
    }

    @Nested
    class WithLines {
        @BeforeEach
        void addLines() {
            order.add("tea", 2, 500).add("cup", 1000);
        }

        @Test
        void addsTax() {
            assertEquals(2400, order.total());
        }

        @Test
        void leavesOutFreeArticles() {
            assertEquals(1200, order.total("cup"));
        }

        @Test
        void refusesAFourthLine() {
            order.add("pot", 3000);
            assertThrows(IllegalStateException.class, () -> order.add("tray", 900));
        }
    }
}
