package shop.web;

import static org.hamcrest.Matchers.containsString;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.content;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.web.servlet.AutoConfigureMockMvc;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.http.MediaType;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.ResultActions;
import org.springframework.transaction.annotation.Transactional;

@SpringBootTest
@AutoConfigureMockMvc
@Transactional
class OrderControllerTest {
    @Autowired
    private MockMvc mvc;

    private ResultActions order(String sku) throws Exception {
        String form = """
                {"customer": "ada", "items": [{"sku": "%s", "quantity": 2, "unitCents": 500}]}
                """.formatted(sku);
        return mvc.perform(post("/orders").contentType(MediaType.APPLICATION_JSON).content(form));
    }

    @Test
    void listsAPlacedOrder() throws Exception {
        order("tea").andExpect(status().isOk());
        mvc.perform(get("/orders?customer=ada")).andExpect(content().string(containsString("12.00 EUR")));
    }

    @Test
    void booksAPlacedOrder() throws Exception {
        order("tea");
        mvc.perform(get("/reports/sales")).andExpect(content().string("1 orders, 12.00 EUR"));
    }

    @Test
    void auditsACancelledOrder() throws Exception {
        String id = order("cup").andReturn().getResponse().getContentAsString().replaceAll(".*\"id\":(\\d+).*", "$1");
        mvc.perform(post("/orders/" + id + "/cancel")).andExpect(content().string(containsString("CANCELLED")));
        mvc.perform(get("/reports/audit")).andExpect(content().string(containsString("cancelled " + id)));
    }

    @Test
    void refusesWhatIsOutOfStock() throws Exception {
        order("pot").andExpect(status().isConflict());
    }
}
