package dev.millrace;

import org.reactivestreams.Publisher;
import org.reactivestreams.tck.PublisherVerification;
import org.reactivestreams.tck.TestEnvironment;
import org.testng.annotations.AfterClass;

public class PublisherTckTest extends PublisherVerification<Long> {
    private final Millrace engine = Engines.with(2, 1024);

    public PublisherTckTest() {
        super(new TestEnvironment(10_000, 100, 20), 2000);
    }

    @AfterClass
    public void closeEngine() {
        engine.close();
    }

    @Override
    public Publisher<Long> createPublisher(long elements) {
        return engine.flux(Engines.count(elements).map("i", "-i"), Long.class);
    }

    @Override
    public Publisher<Long> createFailedPublisher() {
        return engine.flux(Engines.count(1).map("i", "1 // i"), Long.class);
    }
}
