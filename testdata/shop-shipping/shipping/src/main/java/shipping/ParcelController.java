package shipping;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/parcels")
public class ParcelController {
    private final BlockingQueue<String> waiting = new LinkedBlockingQueue<>();

    @PostMapping
    public void add(@RequestBody String customer) {
        waiting.add(customer);
    }

    /** Gives a courier the next parcel's customer, as soon as there is one. */
    @PostMapping("/next")
    public String next() throws InterruptedException {
        return waiting.poll(1, TimeUnit.MINUTES);
    }
}
