package dev.millrace;

import org.reactivestreams.Subscriber;
import org.reactivestreams.Subscription;

/** A Subscriber whose items become the rows of one run, through {@link Sources#from(Feed)}. */
public final class Feed<T> implements Subscriber<T> {
    final Class<T> type;
    final Intake<T> intake = new Intake<>();

    public Feed(Class<T> type) {
        this.type = type;
    }

    @Override
    public void onSubscribe(Subscription subscription) {
        intake.onSubscribe(subscription);
    }

    @Override
    public void onNext(T item) {
        intake.onNext(item);
    }

    @Override
    public void onError(Throwable failure) {
        intake.onError(failure);
    }

    @Override
    public void onComplete() {
        intake.onComplete();
    }
}
