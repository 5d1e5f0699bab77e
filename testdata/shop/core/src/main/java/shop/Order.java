package shop;

import jakarta.persistence.*;
import java.util.ArrayList;
import java.util.List;

/** What one customer buys at one time. */
@Entity @Table(name = "orders")
public class Order {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    private Long id;

    private String customer;

    @Enumerated(EnumType.STRING)
    private Status status = Status.OPEN;

    @ElementCollection(fetch = FetchType.EAGER)
    private List<Line> lines = new ArrayList<>();

    protected Order() {}

    public Order(String customer) {
        this.customer = customer;
    }

    /**
     * Adds an article to the order.
     *
     * @throws IllegalStateException past {@link Limits#MAX_LINES} lines
     */
    public Order add(String sku, int quantity, long unitCents) {
        if (lines.size() >= Limits.MAX_LINES) {
            throw new IllegalStateException("too many lines");
        }
        lines.add(new Line(sku, quantity, unitCents));
        return this;
    }

    /** Adds one piece of an article. */
    public Order add(String sku, long unitCents) {
        return add(sku, 1, unitCents);
    }

    /** Returns the price in cents, with tax. */
    public long total(String... freeSkus) {
        return lines.stream().mapToLong(line -> line.total(freeSkus, Limits.TAX_PERCENT)).sum();
    }

    void moveTo(Status next) {
        if (!status.mayBecome(next)) {
            throw new IllegalStateException("a " + status + " order cannot become " + next);
        }
        status = next;
    }

    public Long getId() {
        return id;
    }

    public String getCustomer() {
        return customer;
    }

    public Status getStatus() {
        return status;
    }

    public List<Line> getLines() {
        return List.copyOf(lines);
    }

    @Override
    public String toString() {
        return "order of " + customer;
    }

    /** A quantity of one article. */
    @Embeddable
    public static class Line {
        private String sku;
        private int quantity;
        private long unitCents;

        protected Line() {}

        Line(String sku, int quantity, long unitCents) {
            this.sku = sku;
            this.quantity = quantity;
            this.unitCents = unitCents;
        }

        /** Returns the price of this line in cents, with tax. */
        public long total(String[] freeSkus, int taxPercent) {
            if (List.of(freeSkus).contains(sku)) {
                return 0;
            }
            long net = quantity * unitCents;
            return net + Money.percent(net, taxPercent);
        }

        public String getSku() {
            return sku;
        }

        public int getQuantity() {
            return quantity;
        }
    }
}
