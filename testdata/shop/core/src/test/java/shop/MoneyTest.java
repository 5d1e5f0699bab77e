package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class MoneyTest {
    static Stream<Arguments> shares() {
        return Stream.of(Arguments.of(1000, 10, 100), Arguments.of(5, 10, 1), Arguments.of(4, 10, 0));
    }

    @ParameterizedTest
    @MethodSource("shares")
    void roundsHalfUp(long cents, int percent, long expected) {
        assertEquals(expected, Money.percent(cents, percent));
    }

    @Test
    void formatsWithCurrency() {
        assertEquals("12.05 EUR", Money.format(1205));
    }
}
