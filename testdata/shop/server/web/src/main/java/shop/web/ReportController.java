package shop.web;

import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import shop.AuditLog;
import shop.OrderService;
import shop.data.Ledger;

@RestController
@RequestMapping(ReportController.PREFIX)
public class ReportController {
    static final String PREFIX = "/reports";

    private final OrderService service;
    private final Ledger ledger;
    private final AuditLog audit;

    public ReportController(OrderService service, Ledger ledger, AuditLog audit) {
        this.service = service;
        this.ledger = ledger;
        this.audit = audit;
    }

    @GetMapping({"sales", "revenue"})
    public String sales() {
        return service.placedCount() + " orders, " + ledger.revenue();
    }

    @GetMapping("audit")
    public List<String> audit() {
        return audit.entries();
    }
}
