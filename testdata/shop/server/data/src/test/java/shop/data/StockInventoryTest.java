package shop.data;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import shop.OutOfStockException;

class StockInventoryTest extends DatabaseFixture {
    private StockInventory inventory;

    @BeforeEach
    void newInventory() {
        inventory = new StockInventory(session.getMapper(StockMapper.class));
    }

    @Test
    void reservesPieces() {
        inventory.reserve("tea", 8);
        assertEquals(42, inventory.available("tea"));
    }

    @Test
    void refusesWhatIsMissing() {
        assertThrows(OutOfStockException.class, () -> inventory.reserve("pot", 1));
    }

    @Test
    void restocks() {
        inventory.restock();
        assertEquals(100, inventory.available("pot"));
    }
}
