package shop;

/** Where an order is in its life. */
public enum Status {
    OPEN,
    PLACED,
    CANCELLED;

    boolean mayBecome(Status next) {
        return next.ordinal() == ordinal() + 1;
    }
}
