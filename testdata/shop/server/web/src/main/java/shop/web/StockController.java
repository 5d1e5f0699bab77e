package shop.web;

import org.springframework.web.bind.annotation.RestController;
import shop.Inventory;

@RestController
public class StockController implements StockApi {
    private final Inventory inventory;

    public StockController(Inventory inventory) {
        this.inventory = inventory;
    }

    @Override
    public int available(String sku) {
        return inventory.available(sku);
    }
}
