package dev.millrace;

import org.reactivestreams.Subscriber;
import org.reactivestreams.tck.SubscriberBlackboxVerification;
import org.reactivestreams.tck.TestEnvironment;
import org.testng.annotations.AfterClass;

public class SubscriberTckTest extends SubscriberBlackboxVerification<Long> {
    private final Millrace engine = Engines.with(2, 4);

    public SubscriberTckTest() {
        super(new TestEnvironment(10_000, 100, 20));
    }

    @AfterClass
    public void closeEngine() {
        engine.close();
    }

    @Override
    public Subscriber<Long> createSubscriber() {
        Feed<Long> feed = new Feed<>(Long.class);
        engine.run(Pipeline.named("tck")
                .read(Sources.from(feed))
                .write(Sinks.discard())
                .pipeline());
        return feed;
    }

    @Override
    public Long createElement(int element) {
        return (long) element;
    }
}
