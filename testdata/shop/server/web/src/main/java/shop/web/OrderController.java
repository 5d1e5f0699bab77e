package shop.web;

import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import shop.OrderService;
import shop.OutOfStockException;

@RestController
@RequestMapping("/orders")
public class OrderController {
    private final OrderService service;

    public OrderController(OrderService service) {
        this.service = service;
    }

    @PostMapping
    public OrderView create(@RequestBody OrderForm form) {
        return new OrderView(service.place(form.toOrder()));
    }

    @GetMapping("/{id}")
    public OrderView get(@PathVariable long id) {
        return new OrderView(service.find(id));
    }

    @GetMapping
    public List<OrderView> list(@RequestParam String customer) {
        return service.find(customer).stream().map(OrderView::new).toList();
    }

    @PostJson("/{id}/cancel")
    public OrderView cancel(@PathVariable long id) {
        service.cancel(id);
        return get(id);
    }

    @ExceptionHandler
    @ResponseStatus(HttpStatus.CONFLICT)
    String outOfStock(OutOfStockException problem) {
        return problem.getMessage();
    }
}
