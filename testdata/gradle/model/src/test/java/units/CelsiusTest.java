package units;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class CelsiusTest {
    @Test
    void convertsToKelvin() {
        assertEquals(293.15, new Celsius().toBase(20), 1e-9);
    }

    @Nested
    class BelowZero {
        @Test
        void endsAtAbsoluteZero() {
            assertEquals(0, new Celsius().toBase(-273.15), 1e-9);
        }
    }
}
