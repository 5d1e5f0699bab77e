package shop;

/** Published when an order has been saved. */
public record OrderPlaced(String customer, long cents) {}
