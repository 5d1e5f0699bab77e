package shop.web;

import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;

/** The stock routes, apart from the class that serves them. */
@RequestMapping("/stock")
public interface StockApi {
    @GetMapping("/{sku}")
    int available(@PathVariable("sku") String sku);
}
