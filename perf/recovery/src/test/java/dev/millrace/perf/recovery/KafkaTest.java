package dev.millrace.perf.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.Checkpoints;
import dev.millrace.Flow;
import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.Run;
import dev.millrace.Sinks;
import dev.millrace.Source;
import dev.millrace.Sources;
import dev.millrace.Windows;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.runtime.Summary;
import dev.millrace.yaml.PipelineFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;

/** The connector against a real broker. */
@Timeout(300)
class KafkaTest {
    private static final String LOGIN = "username=\"" + Broker.USER + "\" password=\"" + Broker.PASSWORD + "\";";

    private static final Duration PATIENCE = Duration.ofSeconds(90);

    @TempDir
    static Path brokerDirectory;

    @AutoClose
    static Broker broker;

    @TempDir
    Path directory;

    private final List<String> notices = new CopyOnWriteArrayList<>();

    @AutoClose
    private final Millrace engine =
            Millrace.builder().lanes(2).onNotice(notices::add).start();

    @BeforeAll
    static void startBroker() throws Exception {
        broker = new Broker(brokerDirectory);
    }

    private static void send(String topic, int partition, String... values) throws Exception {
        try (KafkaProducer<byte[], byte[]> producer = broker.producer(Map.of())) {
            for (String value : values) {
                producer.send(new ProducerRecord<>(
                                topic,
                                partition,
                                1234L,
                                "k".getBytes(UTF_8),
                                value == null ? null : value.getBytes(UTF_8)))
                        .get();
            }
        }
    }

    private static void await(BooleanSupplier condition) throws InterruptedException {
        for (long startNs = System.nanoTime(); !condition.getAsBoolean(); Thread.sleep(20)) {
            assertThat(System.nanoTime() - startNs).isLessThan(PATIENCE.toNanos());
        }
    }

    private List<String> rows(Flow flow, int count) {
        return texts(flow.limit(count)).collectList().block(PATIENCE);
    }

    private Flux<String> texts(Flow flow) {
        return engine.flux(flow)
                .concatMapIterable(batch -> IntStream.range(0, batch.size())
                        .mapToObj(row -> batch.schema().names().stream()
                                .map(name -> batch.get(name, row).toString())
                                .collect(Collectors.joining(" ")))
                        .toList());
    }

    private Checkpoints checkpoints() {
        return Checkpoints.in(directory.resolve("state")).every(Duration.ofMillis(50));
    }

    private static Source numbers(String topic) {
        return Sources.kafka(broker.address, topic).column("n", "i64");
    }

    @Test
    void givesEachResultOnceUnderKillsAndABrokerRestart() throws Exception {
        KillSoak.Verdict verdict = new KillSoak(broker, directory, 1).run(4);
        assertThat(verdict.results()).isGreaterThan(100);
        assertThat(verdict).isEqualTo(new KillSoak.Verdict(verdict.rows(), verdict.results(), 0, 0, 1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"json", "raw", "arrow"})
    void readsBackWhatItWrote(String format) throws Exception {
        String topic = broker.topic(1);
        Supplier<Flow> made = () -> Pipeline.named("out")
                .read(Sources.generate(1500))
                .map("x", "f32(i) * hann(100)")
                .map("odd", "i % 2 == 1");
        engine.run(made.get()
                        .write(Sinks.kafka(broker.address, topic).format(format))
                        .pipeline())
                .await();

        Source source = Sources.kafka(broker.address, topic)
                .format(format)
                .column("i", "i64")
                .column("x", "f32[100]")
                .column("odd", "bool");
        assertThat(rows(Pipeline.named("in").read(source).map("x", "sum(x)"), 1500))
                .isEqualTo(rows(made.get().map("x", "sum(x)"), 1500));
    }

    @Test
    void carriesKeysAndRecordTimes() throws Exception {
        String topic = broker.topic(1);
        Flow made = Pipeline.named("out")
                .read(Sources.generate(2))
                .map("key", "i + 7")
                .map("at", "timestamp((i + 1) * 1000000000)");
        engine.run(made.write(Sinks.kafka(broker.address, topic)
                                .format("raw")
                                .option("key_column", "key")
                                .option("time_column", "at"))
                        .pipeline())
                .await();

        Flow read = Pipeline.named("in")
                .read(numbers(topic).format("raw").option("key_column", "who").option("time_column", "when"));
        assertThat(rows(read, 2)).containsExactly("0 '7' 1970-01-01T00:00:01Z", "1 '8' 1970-01-01T00:00:02Z");
    }

    @Test
    void rejectsWhatItCannotReadWithItsOffset() throws Exception {
        String topic = broker.topic(1);
        send(topic, 0, "{\n \"n\": 1\n}", null, "{\"n\": ", " ", "{\"n\": 1}\n{\"n\": 2}", "\0\0", "{\"n\": 2}");
        Pipeline pipeline = Pipeline.named("in").rejects(directory.resolve("rejects.jsonl"));
        assertThat(rows(pipeline.read(numbers(topic)), 2)).containsExactly("1", "2");

        List<String> rejects = Files.readAllLines(directory.resolve("rejects.jsonl"));
        assertThat(rejects).hasSize(5);
        assertThat(rejects.getFirst()).contains("tombstone", "partition 0 offset 1");
        assertThat(rejects.getLast()).contains("not valid JSON", "offset 5");
        assertThatThrownBy(() -> rows(Pipeline.named("in").read(numbers(topic).format("arrow")), 1))
                .hasMessageContainingAll("partition 0 offset 0", "Arrow");
        assertThatThrownBy(() -> rows(Pipeline.named("in").read(numbers(topic).format("raw")), 1))
                .hasMessageContainingAll("offset 0", "11 bytes", "takes 8");
    }

    private static Flow counted(Pipeline pipeline, Source source) {
        return pipeline.read(source.column("n", "timestamp(s)").time("n", Duration.ZERO))
                .window(Windows.tumble(Duration.ofSeconds(10)).compute("rows", "count()"))
                .select("rows");
    }

    @Test
    void keepsTimeForEachPartitionAndNoticesNewOnes() throws Exception {
        String topic = broker.topic(2);
        List<String> counts = new CopyOnWriteArrayList<>();
        send(topic, 0, "{\"n\": 5}", "{\"n\": 100}");
        Disposable reading = texts(counted(Pipeline.named("in"), numbers(topic)))
                .subscribe(counts::add, failure -> counts.add(failure.toString()));
        send(topic, 1, "{\"n\": 1}", "{\"n\": 12}");
        await(() -> !counts.isEmpty());
        assertThat(counts).containsExactly("2");

        try (Admin admin = broker.admin()) {
            admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(3)))
                    .all()
                    .get();
        }
        send(topic, 2, "{\"n\": 3}");
        await(() -> counts.size() > 1);
        assertThat(counts.getLast()).contains("partition 2 offset 0", "late");
        reading.dispose();
    }

    @Test
    void anIdlePartitionStopsHoldingTimeBackAndAWrongClockIsBad() throws Exception {
        String topic = broker.topic(2);
        send(topic, 0, "{\"n\": 5}", "{\"n\": 8000000000}", "{\"n\": 6}", "{\"n\": 100}");
        Pipeline pipeline = Pipeline.named("in").rejects(directory.resolve("rejects.jsonl"));
        assertThat(rows(counted(pipeline, numbers(topic).idle(Duration.ofMillis(300))), 1))
                .containsExactly("2");
        assertThat(directory.resolve("rejects.jsonl"))
                .content()
                .contains("in the future", "offset 1")
                .hasLineCount(1);
    }

    @Test
    void leavesAbortedRowsOut() throws Exception {
        String topic = broker.topic(1);
        try (KafkaProducer<byte[], byte[]> producer = broker.producer(Map.of("transactional.id", topic))) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>(topic, "{\"n\": 1}".getBytes(UTF_8)))
                    .get();
            producer.abortTransaction();
        }
        send(topic, 0, "{\"n\": 2}");
        assertThat(rows(Pipeline.named("in").read(numbers(topic)), 1)).containsExactly("2");
    }

    @Test
    void readsNoFurtherThanItsSinkTakes() throws Exception {
        String topic = broker.topic(1);
        engine.run(Pipeline.named("out")
                        .read(Sources.generate(200_000))
                        .write(Sinks.kafka(broker.address, topic))
                        .pipeline())
                .await();
        Run slow = engine.run(
                Pipeline.named("in")
                        .read(Sources.kafka(broker.address, topic).column("i", "i64"))
                        .throttle(200)
                        .write(Sinks.discard())
                        .pipeline(),
                checkpoints());
        await(() -> slow.progress().rowsWritten() > 100);
        Summary summary = slow.stop().await();
        assertThat(summary.rowsRead()).isEqualTo(summary.rowsWritten()).isLessThan(8000);
    }

    @Test
    void refusesToSkipWhatRetentionHasRemoved() throws Exception {
        String topic = broker.topic(1);
        Pipeline pipeline =
                Pipeline.named("in").read(numbers(topic)).write(Sinks.discard()).pipeline();
        send(topic, 0, "{\"n\": 1}");
        Run first = engine.run(pipeline, checkpoints());
        await(() -> first.progress().rowsWritten() == 1);
        first.stop().await();
        send(topic, 0, "{\"n\": 2}", "{\"n\": 3}");
        try (Admin admin = broker.admin()) {
            admin.deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(2)))
                    .all()
                    .get();
        }
        assertThatThrownBy(() -> engine.run(pipeline, checkpoints()).await())
                .hasMessageContainingAll("partition 0 offset 1", "retention");
    }

    @Test
    void waitsOutAnOutageAndCommitsOnceWhateverTheCrash() throws Exception {
        String in = broker.topic(1);
        String out = broker.topic(1);
        Pipeline writing = Pipeline.named("out")
                .read(Sources.generate(3))
                .write(Sinks.kafka(broker.address, out))
                .pipeline();
        send(in, 0, "{\"n\": 1}");
        broker.stop();
        Path segment;
        byte[] spooled;
        CompletableFuture<List<String>> read;
        try {
            read = texts(Pipeline.named("in").read(numbers(in)).limit(1))
                    .collectList()
                    .toFuture();
            Run crashing = engine.run(writing, checkpoints().every(Duration.ofHours(1)));
            await(() -> Stream.of(in, out)
                    .allMatch(topic ->
                            notices.stream().anyMatch(notice -> notice.contains("cannot reach the topic '" + topic))));
            crashing.cancel();
            crashing.end().onErrorComplete().block(PATIENCE);
            try (Stream<Path> files = Files.walk(directory)) {
                segment = files.filter(file -> file.endsWith("segment-1"))
                        .findFirst()
                        .orElseThrow();
            }
            spooled = Files.readAllBytes(segment);
        } finally {
            broker.start();
        }
        assertThat(read.get()).containsExactly("1");
        assertThat(broker.texts(out, 1)).isEmpty();
        engine.run(writing, checkpoints()).await();
        await(() -> broker.texts(out, 1).size() >= 3);

        // As if the process had died after the commit, before it could note that.
        Files.write(segment, spooled);
        engine.run(writing, checkpoints()).await();
        send(out, 0, "end");
        await(() -> broker.texts(out, 1).contains("end"));
        assertThat(broker.texts(out, 1)).containsExactly("{\"i\":0}", "{\"i\":1}", "{\"i\":2}", "end");
    }

    @Test
    void namesAMissingTopicAndARecordThatIsTooLarge() throws Exception {
        assertThatThrownBy(() -> rows(Pipeline.named("in").read(numbers("absent")), 1))
                .hasMessageContaining("there is no topic 'absent'");
        Pipeline huge = Pipeline.named("out")
                .read(Sources.generate(1))
                .map("x", "f32(i) * hann(400000)")
                .write(Sinks.kafka(broker.address, broker.topic(1)).format("raw"))
                .pipeline();
        assertThatThrownBy(() -> engine.run(huge).await()).hasMessageContaining("max.request.size");
        assertThatThrownBy(() -> engine.run(huge, checkpoints()).await()).hasMessageContaining("max.request.size");
    }

    private Pipeline guarded(String topic, String login, String trusted) throws IOException {
        String end = """
                {kafka: {brokers: '%s', topic: %s}, properties: {security.protocol: SASL_SSL, sasl.mechanism: PLAIN,
                  sasl.jaas.config: 'org.apache.kafka.common.security.plain.PlainLoginModule required %s',
                  ssl.truststore.type: PEM, ssl.truststore.certificates: '%s'}
                """.formatted(broker.guardedAddress, topic, login, trusted).replaceAll("\\s+", " ");
        Path file = Files.writeString(
                directory.resolve("guarded.yaml"),
                "steps:\n- read: " + end + ", schema: {n: i64}}\n- limit: 1\n- write: " + end + "}\n");
        return PipelineFile.load(file, Map.of());
    }

    @Test
    void refusesABrokerWhoseCertificateItDoesNotTrust() throws Exception {
        String other = Certificate.create(directory.resolve("other.p12")).pem();
        Pipeline doubting = guarded(broker.topic(1), LOGIN, other);

        assertThatThrownBy(() -> engine.run(doubting).await())
                .hasMessageContainingAll(broker.guardedAddress, "SSL handshake failed");
    }

    @Test
    void logsInOverTlsAndNeverShowsTheSecret() throws Exception {
        String topic = broker.topic(1);
        send(topic, 0, "{\"n\": 1}");
        Pipeline right = guarded(topic, LOGIN, broker.certificate.pem());
        engine.run(right).await();
        assertThat(broker.texts(topic, 1)).hasSize(2);
        assertThat(engine.explain(right) + engine.explain(right).toJson()).doesNotContain(Broker.PASSWORD);

        for (String login :
                List.of("username=\"nobody\" password=\"" + Broker.PASSWORD + "\";", Broker.PASSWORD + ";")) {
            Pipeline wrong = guarded(topic, login, broker.certificate.pem());
            assertThatThrownBy(() -> engine.run(wrong).await())
                    .isInstanceOf(RunException.class)
                    .hasMessageContaining(topic)
                    .hasMessageNotContaining(Broker.PASSWORD)
                    .hasMessageNotContaining("PlainLoginModule required")
                    .hasRootCauseInstanceOf(IOException.class);
        }
    }
}
