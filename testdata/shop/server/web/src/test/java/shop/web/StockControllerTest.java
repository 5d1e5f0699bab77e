package shop.web;

import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.content;

import org.junit.jupiter.api.Test;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import shop.Inventory;

/** Reaches the controller through MockMvc, with no Spring context. */
class StockControllerTest {
    private static class FixedInventory implements Inventory {
        @Override
        public int available(String sku) {
            return 7;
        }

        @Override
        public void reserve(String sku, int quantity) {
            throw new UnsupportedOperationException();
        }
    }

    @Test
    void reportsTheStock() throws Exception {
        MockMvcBuilders.standaloneSetup(new StockController(new FixedInventory())).build()
                .perform(get("/stock/tea"))
                .andExpect(content().string("7"));
    }
}
