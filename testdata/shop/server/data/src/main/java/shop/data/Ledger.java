package shop.data;

import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;
import shop.Money;
import shop.OrderMapper;
import shop.OrderPlaced;

/** Books every placed order. */
@Component
public class Ledger {
    private final OrderMapper mapper;

    public Ledger(OrderMapper mapper) {
        this.mapper = mapper;
    }

    @EventListener
    public void onPlaced(OrderPlaced event) {
        mapper.insert(event.customer(), event.cents());
    }

    public String revenue() {
        return Money.format(mapper.revenue());
    }
}
