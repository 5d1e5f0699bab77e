package units.app;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class ConverterTest {
    @Test
    void convertsMiles() {
        assertEquals(1609.344, new Converter().convert("1 mi"), 1e-9);
    }

    @Test
    void readsADecimalComma() {
        assertEquals(1.5, Converter.number("1,5"));
    }
}
