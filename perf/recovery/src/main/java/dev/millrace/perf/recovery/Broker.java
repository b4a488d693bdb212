package dev.millrace.perf.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Time;
import org.jspecify.annotations.Nullable;

/** A Kafka broker on loopback, in this process. It has a second port that asks for TLS and a password. */
final class Broker implements AutoCloseable {
    static final String USER = "miller";
    static final String PASSWORD = "grist7for8the9mill";

    final String address;
    final String guardedAddress;
    final Certificate certificate;

    private final Properties settings = new Properties();
    private @Nullable KafkaRaftServer server;

    Broker(Path directory) throws Exception {
        String controller;
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket open = new ServerSocket(0, 1, loopback);
                ServerSocket guarded = new ServerSocket(0, 1, loopback);
                ServerSocket quorum = new ServerSocket(0, 1, loopback)) {
            address = "127.0.0.1:" + open.getLocalPort();
            guardedAddress = "127.0.0.1:" + guarded.getLocalPort();
            controller = "127.0.0.1:" + quorum.getLocalPort();
        }
        settings.load(new StringReader("""
                process.roles=broker,controller
                node.id=1
                controller.listener.names=CONTROLLER
                listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL
                sasl.enabled.mechanisms=PLAIN
                auto.create.topics.enable=false
                offsets.topic.replication.factor=1
                offsets.topic.num.partitions=1
                transaction.state.log.replication.factor=1
                transaction.state.log.min.isr=1
                transaction.state.log.num.partitions=1
                log.cleaner.enable=false
                log.retention.ms=-1
                """));
        settings.put(
                "listeners",
                "PLAINTEXT://" + address + ",SASL_SSL://" + guardedAddress + ",CONTROLLER://" + controller);
        settings.put(
                "listener.name.sasl_ssl.plain.sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required user_" + USER + "=\"" + PASSWORD
                        + "\";");
        certificate = Certificate.create(Files.createDirectories(directory).resolve("broker.p12"));
        settings.put("ssl.keystore.location", certificate.store().toString());
        settings.put("ssl.keystore.password", Certificate.STORE_PASSWORD);
        settings.put("controller.quorum.voters", "1@" + controller);
        settings.put("log.dirs", directory.toString());
        new org.apache.kafka.metadata.storage.Formatter()
                .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                .setNodeId(1)
                .setClusterId(Uuid.randomUuid().toString())
                .setDirectories(List.of(directory.toString()))
                .setMetadataLogDirectory(directory.toString())
                .setControllerListenerName("CONTROLLER")
                .run();
        start();
    }

    void start() {
        server = new KafkaRaftServer(KafkaConfig.fromProps(settings), Time.SYSTEM);
        server.startup();
    }

    void stop() {
        if (server != null) {
            server.shutdown();
            server.awaitShutdown();
        }
        server = null;
    }

    private Map<String, Object> client(Map<String, Object> own) {
        Map<String, Object> all = new HashMap<>(Map.of("bootstrap.servers", address, "enable.metrics.push", false));
        all.putAll(own);
        return all;
    }

    Admin admin() {
        return Admin.create(client(Map.of()));
    }

    /** Makes a topic with a new name, and waits until it has its leaders. */
    String topic(int partitions) throws ExecutionException, InterruptedException {
        String name = "topic-" + UUID.randomUUID();
        try (Admin admin = admin()) {
            admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1)))
                    .all()
                    .get();
        }
        try (KafkaConsumer<byte[], byte[]> reader = reader(name, partitions)) {
            reader.endOffsets(reader.assignment());
        }
        return name;
    }

    KafkaProducer<byte[], byte[]> producer(Map<String, Object> own) {
        return new KafkaProducer<>(client(own), new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** A reader of committed records, from the start of a topic. */
    KafkaConsumer<byte[], byte[]> reader(String topic, int partitions) {
        KafkaConsumer<byte[], byte[]> reader = new KafkaConsumer<>(
                client(Map.of(
                        "isolation.level",
                        "read_committed",
                        "auto.offset.reset",
                        "earliest",
                        "max.poll.records",
                        8192)),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer());
        reader.assign(IntStream.range(0, partitions)
                .mapToObj(number -> new TopicPartition(topic, number))
                .toList());
        return reader;
    }

    /** All that is committed so far. */
    List<ConsumerRecord<byte[], byte[]>> records(String topic, int partitions) {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        try (KafkaConsumer<byte[], byte[]> reader = reader(topic, partitions)) {
            Map<TopicPartition, Long> ends = reader.endOffsets(reader.assignment());
            while (ends.entrySet().stream().anyMatch(end -> reader.position(end.getKey()) < end.getValue())) {
                reader.poll(Duration.ofMillis(100)).forEach(records::add);
            }
        }
        return records;
    }

    List<String> texts(String topic, int partitions) {
        return records(topic, partitions).stream()
                .map(record -> new String(record.value(), UTF_8))
                .toList();
    }

    @Override
    public void close() {
        stop();
    }
}
