package units.app;

import units.Celsius;
import units.Mile;
import units.Unit;

public class Converter {
    /** Converts a text such as "2 mi" to the base unit. */
    public double convert(String text) {
        String[] words = text.split(" ");
        return unit(words[1]).toBase(number(words[0]));
    }

    static double number(String word) {
        return Double.parseDouble(word.replace(',', '.'));
    }

    private static Unit unit(String symbol) {
        return switch (symbol) {
            case "mi" -> new Mile();
            case "C" -> new Celsius();
            default -> throw new IllegalArgumentException("unknown unit " + symbol);
        };
    }
}
