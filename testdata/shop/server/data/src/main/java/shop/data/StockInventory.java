package shop.data;

import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Repository;
import shop.Inventory;
import shop.Limits;
import shop.OutOfStockException;

/** The inventory, kept in the stock table. */
@Repository
public class StockInventory implements Inventory {
    private final StockMapper stock;

    public StockInventory(StockMapper stock) {
        this.stock = stock;
    }

    @Override
    public int available(String sku) {
        return stock.pieces(sku);
    }

    @Override
    public void reserve(String sku, int quantity) {
        if (stock.take(sku, quantity) == 0) {
            throw new OutOfStockException(sku);
        }
    }

    @Scheduled(initialDelay = 86_400_000, fixedRate = 86_400_000)
    public void restock() {
        stock.fill(Limits.RESTOCK_LEVEL);
    }
}
