package shop;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.event.EventListener;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.stereotype.Component;
import org.springframework.web.client.RestClient;

/** Hands each order to the shipping service, through a queue so that placing it does not wait. */
@Component
public class Dispatch {
    private static final String QUEUE = "dispatch";

    private final JmsTemplate jms;
    private final RestClient shipping;

    public Dispatch(JmsTemplate jms, @Value("${shipping.url:http://localhost:8091/shipping}") String url) {
        this.jms = jms;
        this.shipping = RestClient.create(url);
    }

    @EventListener
    void enqueue(OrderPlaced event) {
        jms.convertAndSend(QUEUE, event.customer());
    }

    @JmsListener(destination = QUEUE)
    void ship(String customer) {
        shipping.post().uri("/v1/parcels").body(customer).retrieve().toBodilessEntity();
    }
}
