package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.web.servlet.AutoConfigureMockMvc;
import org.springframework.boot.test.context.SpringBootTest;

// With the same annotations as OrderControllerTest, both share one context.
@SpringBootTest
@AutoConfigureMockMvc
class ShopApplicationTest {
    @Autowired
    private Discount discount;

    @Autowired
    private AuditLog audit;

    @Test
    void readsTheDiscountFromSettings() {
        assertEquals(120, discount.on(new Order("ada").add("tea", 10, 100)));
    }

    @Test
    void opensTheAuditLog() {
        assertEquals("opened", audit.entries().get(0));
    }
}
