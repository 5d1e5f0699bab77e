package units;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class MileTest {
    @Test
    void convertsToMetres() {
        assertEquals(3218.688, new Mile().toBase(2), 1e-9);
    }
}
