package shop;

/** Published when a placed order is withdrawn. */
public record OrderCancelled(long id) {}
