package dev.millrace.service;

import static java.util.Objects.requireNonNull;

import dev.millrace.Checkpoints;
import dev.millrace.Pipeline;
import dev.millrace.Run;
import dev.millrace.engine.checkpoint.Disk;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.plan.Plan;
import dev.millrace.service.ingest.Inputs;
import dev.millrace.service.watch.Monitor;
import dev.millrace.service.watch.State;
import dev.millrace.service.watch.Views;
import dev.millrace.service.web.Call;
import dev.millrace.service.web.Refusal;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;

/**
 * One pipeline in the service, from its submission to its deletion. Changes take turns under this object's lock, and
 * each is stored before it takes effect. Posting rows and reading figures need no lock.
 */
final class Deployment {
    private static final Duration FIRST_DELAY = Duration.ofSeconds(1);
    private static final Duration LONGEST_DELAY = Duration.ofMinutes(1);
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(30);

    final Monitor monitor;
    private final String name;
    private final Folder folder;
    private final Host host;
    private final Inputs inputs;
    private final Disposable.Swap retry = Disposables.swap();
    private final CountDownLatch firstTry = new CountDownLatch(1);
    private volatile @Nullable Definition definition;
    private volatile Host.@Nullable Loaded loaded;
    private volatile boolean exists;
    private @Nullable Run run;
    private Duration delay = FIRST_DELAY;
    private boolean closed;

    Deployment(String name, Folder folder, Host host) {
        this.name = name;
        this.folder = folder;
        this.host = host;
        exists = folder.isDefined();
        inputs = new Inputs(folder.inputs(), this::note);
        monitor = new Monitor(name, host.registry(), new Monitor.Storage(folder::bytes, inputs::unreadBytes));
    }

    /** It does not until its first version has been accepted. */
    boolean exists() {
        return exists;
    }

    synchronized boolean isClosed() {
        return closed;
    }

    /** Takes up a stored pipeline where the last process left it. */
    synchronized void restore() {
        try {
            if (definition == null && !closed) {
                definition = folder.load();
                describe();
                attempt();
            }
        } catch (IOException problem) {
            fail(problem, null);
        } finally {
            firstTry.countDown();
        }
    }

    /** Starts a first or a later version. If it throws, the pipeline goes on as it was. */
    synchronized void put(Definition submitted, @Nullable Pipeline java) throws IOException {
        if (exists && definition == null) {
            restore();
        }
        Disk.createDirectories(folder.path());
        Definition old = definition;
        Host.Loaded oldLoaded = loaded;
        Host.Loaded next = load(submitted, java);
        try {
            halt();
            State goal = old == null || old.goal() == State.FINISHED ? State.RUNNING : old.goal();
            connect(next);
            // They go first, or after a crash the new text would resume at the end of the old one's input.
            if (old != null && old.goal() == State.FINISHED && !old.hasTextOf(submitted)) {
                folder.deleteCheckpoints();
            }
            store(submitted.aimingAt(goal));
            delay = FIRST_DELAY;
            proceed();
            exists = true;
        } catch (IOException | RuntimeException | OutOfMemoryError problem) {
            loaded = oldLoaded;
            if (old != null) {
                definition = old;
                attempt();
                folder.save(old);
            }
            throw problem;
        } finally {
            host.claims().retain(name, plan().orElse(null));
            describe();
            firstTry.countDown();
        }
    }

    synchronized void pause() throws IOException {
        if (definition().goal() == State.FINISHED) {
            throw Refusal.conflict("the pipeline has finished");
        }
        if (definition().goal() == State.RUNNING) {
            store(definition().aimingAt(State.PAUSED));
            halt();
            monitor.enter(State.PAUSED);
        }
    }

    /** It also cuts a back-off short. */
    synchronized void resume() throws IOException {
        if (definition().goal() == State.FINISHED) {
            throw Refusal.conflict("the pipeline has finished; to run it afresh, delete it and submit it again");
        }
        if (run == null) {
            store(definition().aimingAt(State.RUNNING));
            delay = FIRST_DELAY;
            attempt();
        }
    }

    /** Stops with a checkpoint, so that the outputs get all that was read, and leaves what is stored. */
    synchronized void close() throws IOException {
        if (!closed) {
            closed = true;
            halt();
            monitor.close();
            inputs.close();
            host.claims().retain(name, null);
            firstTry.countDown();
        }
    }

    synchronized void delete() throws IOException {
        close();
        exists = false;
        folder.delete();
    }

    Inputs.Receipt post(Call call) throws IOException, InterruptedException {
        if (!firstTry.await(STOP_PATIENCE.toSeconds(), TimeUnit.SECONDS)
                || (loaded == null && monitor.state() != State.FINISHED)) {
            throw Refusal.unavailable(
                    "the pipeline is " + monitor.state() + ", and its columns are not known until it loads");
        }
        if (monitor.state() == State.FINISHED) {
            throw Refusal.conflict("the pipeline has finished, and takes no more rows");
        }
        return inputs.post(call);
    }

    Path rejectsFile() {
        Path file = namedRejects()
                .or(() ->
                        Optional.ofNullable(definition).map(Definition::rejects).map(Path::of))
                .orElse(folder.rejects());
        // A link may have taken its place since the pipeline was checked.
        return file.equals(folder.rejects()) || definition().yaml() == null
                ? file
                : host.root().file(file.toString());
    }

    private Optional<Path> namedRejects() {
        return plan().map(Plan::rejects)
                .flatMap(rejects -> rejects.files().stream().findFirst())
                .filter(file -> !file.equals(folder.rejects()));
    }

    private Optional<Plan> plan() {
        return Optional.ofNullable(loaded).map(Host.Loaded::plan);
    }

    private Definition definition() {
        Definition known = definition;
        if (known == null || closed) {
            throw Refusal.conflict(
                    "the pipeline is being restored or removed, or its stored definition cannot be read");
        }
        return known;
    }

    private void store(Definition next) throws IOException {
        folder.save(next);
        definition = next;
    }

    private void describe() {
        Definition known = definition;
        if (known != null) {
            monitor.describe(new Views.Submitted(
                    known.yaml(),
                    known.parameters(),
                    known.memory(),
                    Optional.ofNullable(loaded).map(Host.Loaded::inputs).orElse(List.of())));
        }
    }

    private Host.Loaded load(Definition what, @Nullable Pipeline java) throws IOException {
        Pipeline pipeline =
                what.yaml() == null ? requireNonNull(java) : host.read(name, what.yaml(), what.parameters());
        Host.Loaded next = host.plan(pipeline, what.memory(), folder, this::note);
        host.claims().add(name, next.plan());
        return next;
    }

    private void connect(Host.Loaded next) throws IOException {
        inputs.connect(next.plan());
        loaded = next;
        monitor.show(next.explanation());
    }

    /** Loads the text anew, as its files may have changed and the guards must see them, and goes for the goal. */
    private void attempt() {
        retry.update(Disposables.disposed());
        Definition current = definition();
        if (current.goal() == State.FINISHED) {
            monitor.enter(State.FINISHED);
            return;
        }
        Pipeline java = Optional.ofNullable(loaded).map(Host.Loaded::pipeline).orElse(null);
        if (current.yaml() == null && java == null) {
            monitor.enter(State.WAITING);
            return;
        }
        try {
            connect(load(current, java));
            describe();
            proceed();
        } catch (IOException | RuntimeException | OutOfMemoryError problem) {
            backOff(problem);
        }
    }

    private void proceed() {
        if (definition().goal() == State.PAUSED) {
            monitor.enter(State.PAUSED);
            return;
        }
        Host.Loaded current = requireNonNull(loaded);
        Checkpoints checkpoints = Checkpoints.in(folder.checkpoints()).every(host.checkpointEvery());
        Run started = current.engine()
                .run(current.pipeline(), definition().isNew() ? checkpoints.discardingMisfits() : checkpoints);
        run = started;
        monitor.follow(started);
        started.end()
                .subscribe(
                        _ -> whileCurrent(started, this::finish),
                        failure -> whileCurrent(started, () -> crash(started, failure)));
        if (definition().isNew()) {
            started.checkpoint()
                    .onErrorComplete()
                    .subscribe(
                            _ -> whileCurrent(started, () -> store(definition().settled())));
        }
    }

    interface Change {
        void make() throws IOException;
    }

    /** Makes a change in the background, unless another run, or none, has taken this one's place by then. */
    private void whileCurrent(@Nullable Run expected, Change change) {
        host.background().execute(() -> {
            synchronized (this) {
                try {
                    if (run == expected && !closed) {
                        change.make();
                    }
                } catch (IOException problem) {
                    note("cannot store the pipeline's state: " + Messages.reason(problem));
                }
            }
        });
    }

    private void finish() throws IOException {
        run = null;
        monitor.release();
        host.claims().retain(name, null);
        try {
            store(definition().finished(namedRejects()));
        } finally {
            monitor.enter(State.FINISHED);
        }
    }

    private void crash(Run failed, Throwable failure) {
        run = null;
        monitor.release();
        if (failed.progress().elapsed().compareTo(LONGEST_DELAY) > 0) {
            delay = FIRST_DELAY;
        }
        backOff(failure);
    }

    private void backOff(Throwable failure) {
        fail(failure, Instant.now().plus(delay));
        retry.update(Mono.delay(delay)
                .subscribe(_ -> whileCurrent(null, () -> {
                    if (monitor.state() == State.RESTARTING) {
                        attempt();
                    }
                })));
        delay = Collections.min(List.of(delay.multipliedBy(2), LONGEST_DELAY));
    }

    private void fail(Throwable failure, @Nullable Instant retryAt) {
        String reason = failure instanceof Refusal ? String.valueOf(failure.getMessage()) : Messages.reason(failure);
        monitor.fail(reason, retryAt);
        host.onNotice().accept(name + " has failed: " + reason);
    }

    private void note(String notice) {
        monitor.note(notice);
        host.onNotice().accept(name + ": " + notice);
    }

    /** A run that cannot drain is cancelled, which loses nothing, as the next starts from its last checkpoint. */
    private void halt() {
        retry.update(Disposables.disposed());
        Run stopping = run;
        if (stopping != null) {
            run = null;
            monitor.enter(State.STOPPING);
            stopping.stop()
                    .end()
                    .timeout(
                            STOP_PATIENCE,
                            Mono.fromRunnable(stopping::cancel)
                                    .then(stopping.end().timeout(STOP_PATIENCE)))
                    .doOnError(failure -> note("it stopped without a last checkpoint: " + Messages.reason(failure)))
                    .onErrorComplete()
                    .block();
            monitor.release();
        }
    }
}
