package shop;

import java.util.Locale;

/** Arithmetic on amounts in cents. */
public final class Money {
    private Money() {}

    /** Returns a share of an amount, rounded half up. */
    public static long percent(long cents, int percent) {
        return (cents * percent + 50) / 100;
    }

    public static String format(long cents) {
        return String.format(Locale.ROOT, "%d.%02d %s", cents / 100, cents % 100, Limits.CURRENCY);
    }
}
