package dev.millrace.engine.ir;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class ArithmeticTest {
    @Test
    void floatRemaindersAreExact() {
        Random random = new Random(1);
        for (int trial = 0; trial < 100_000; trial++) {
            double b = random.nextInt(1, 50) * (random.nextBoolean() ? 0.1 : -0.01);
            double a = random.nextInt(4) == 0
                    ? Math.scalb(random.nextGaussian(), random.nextInt(-70, 40))
                    : b * random.nextInt(-999, 999);
            boolean isBelow = a % b != 0 && (a % b < 0) != (b < 0);
            assertThat(Arithmetic.mod(a, b) + 0.0).as("%s %% %s", a, b).isEqualTo(a % b + (isBelow ? b : 0));
        }
    }
}
