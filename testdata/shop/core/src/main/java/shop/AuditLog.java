package shop;

import jakarta.annotation.PostConstruct;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Remembers what staff may be asked about. */
@Component
public class AuditLog {
    private final List<String> entries = new CopyOnWriteArrayList<>();

    @PostConstruct
    void open() {
        save("opened");
    }

    @EventListener
    void onCancelled(OrderCancelled event) {
        save("cancelled " + event.id());
    }

    public void save(String entry) {
        entries.add(entry);
    }

    public List<String> entries() {
        return List.copyOf(entries);
    }
}
