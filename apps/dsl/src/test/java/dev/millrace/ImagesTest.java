package dev.millrace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.awt.image.BufferedImage;
import java.awt.image.IndexColorModel;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.stream.MemoryCacheImageOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImagesTest {
    @TempDir
    Path folder;

    private Flow read(Source source) {
        return Pipeline.named("images").read(source);
    }

    private Source all() {
        return Sources.file(folder + "/*");
    }

    private static double[] values(Flow flow, String expression) {
        try (Millrace engine = Engines.with(1, 10)) {
            return engine.flux(flow.map("v", "f64(" + expression + ")").select("v"))
                    .blockFirst(Engines.PATIENCE)
                    .doubles("v");
        }
    }

    private static byte[] encode(BufferedImage image, String format, boolean progressive) throws IOException {
        ImageWriter writer = ImageIO.getImageWritersByFormatName(format).next();
        ImageWriteParam settings = writer.getDefaultWriteParam();
        settings.setProgressiveMode(progressive ? ImageWriteParam.MODE_DEFAULT : ImageWriteParam.MODE_DISABLED);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (var out = new MemoryCacheImageOutputStream(bytes)) {
            writer.setOutput(out);
            writer.write(null, new IIOImage(image, null, null), settings);
        }
        return bytes.toByteArray();
    }

    private static BufferedImage noise(int height, int width) {
        BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
        image.setRGB(
                0, 0, width, height, new Random(1).ints((long) height * width).toArray(), 0, width);
        return image;
    }

    private void savePixel(String name, BufferedImage image, int... samples) throws IOException {
        image.getRaster().setPixel(0, 0, samples);
        Files.write(folder.resolve(name), encode(image, "png", false));
    }

    @Test
    void everyKindOfPngGivesItsStoredValues() throws IOException {
        savePixel("a.png", new BufferedImage(1, 1, BufferedImage.TYPE_INT_RGB), 10, 20, 30);
        savePixel("b.png", new BufferedImage(1, 1, BufferedImage.TYPE_INT_ARGB), 10, 20, 30, 0);
        savePixel("c.png", new BufferedImage(1, 1, BufferedImage.TYPE_BYTE_GRAY), 77);
        savePixel("d.png", new BufferedImage(1, 1, BufferedImage.TYPE_USHORT_GRAY), 0xabcd);
        savePixel("e.png", new BufferedImage(1, 1, BufferedImage.TYPE_BYTE_BINARY), 1);
        var palette = new IndexColorModel(8, 2, new byte[] {0, 1}, new byte[] {0, 2}, new byte[] {0, 3});
        savePixel("f.png", new BufferedImage(1, 1, BufferedImage.TYPE_BYTE_INDEXED, palette), 1);
        assertThat(Engines.rows(read(all())))
                .containsExactly(
                        "[10, 20, 30]",
                        "[10, 20, 30]",
                        "[77, 77, 77]",
                        "[171, 171, 171]",
                        "[255, 255, 255]",
                        "[1, 2, 3]");
    }

    @Test
    void inksBecomeLight() {
        assertThat(values(read(Sources.file("src/test/resources/images/cmyk.jpg")), "image[:, 0, 0]"))
                .containsExactly(new double[] {204, 0, 102}, within(1.0));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2 | image[:, :, ::-1]
            3 | image[:, ::-1, ::-1]
            4 | image[:, ::-1]
            5 | transpose(image, [0, 2, 1])
            6 | transpose(image, [0, 2, 1])[:, :, ::-1]
            7 | transpose(image, [0, 2, 1])[:, ::-1, ::-1]
            8 | transpose(image, [0, 2, 1])[:, ::-1]
            """)
    void aPhotoIsTurnedAsItsExifDataSay(byte code, String turned) throws IOException {
        byte[] plain = encode(noise(5, 9), "jpeg", code % 2 == 0);
        byte[] exif =
                HexFormat.of().parseHex("ffe100224578696600004d4d002a000000080001011200030000000100ff000000000000");
        exif[29] = code;
        Files.write(folder.resolve("plain.jpg"), plain);
        Files.write(
                folder.resolve("turned.jpeg"),
                ByteBuffer.allocate(plain.length + exif.length)
                        .put(plain, 0, 20)
                        .put(exif)
                        .put(plain, 20, plain.length - 20)
                        .array());
        assertThat(values(read(Sources.file(folder.resolve("turned.jpeg"))), "image"))
                .containsExactly(values(read(Sources.file(folder.resolve("plain.jpg"))), turned));
    }

    @Test
    void sizesMustAgreeOrBeScaledAsResizeDoes() throws IOException {
        Files.write(folder.resolve("a.png"), encode(noise(7, 12), "png", true));
        Files.write(folder.resolve("b.jpg"), encode(noise(3, 3), "jpeg", false));
        assertThatThrownBy(() -> read(all())).hasMessageContainingAll("a.png is 12 wide and 7 high", "b.jpg", "'size");
        assertThat(Engines.rows(read(all().option("size", List.of(2, 2))))).hasSize(2);
        Source one = Sources.file(folder.resolve("a.png"));
        assertThat(values(read(one.option("size", List.of(10, 5))), "image"))
                .containsExactly(values(read(one), "resize(image, [10, 5])"), within(0.501));
    }

    @Test
    void whatIsBrokenOrTooLargeIsABadRow() throws IOException {
        for (String format : List.of("jpeg", "png")) {
            byte[] whole = encode(noise(32, 32), format, false);
            Files.write(folder.resolve("cut." + format), Arrays.copyOf(whole, whole.length * 3 / 4));
            Files.write(folder.resolve("whole." + format), whole);
        }
        Files.write(folder.resolve("empty.png"), new byte[0]);
        // Only its header is there, so it is refused before any decoding.
        Files.write(folder.resolve("large.png"), Arrays.copyOf(encode(noise(33, 32), "png", false), 40));
        Flow images = read(all().option("max_pixels", 1024)).write(Sinks.discard());
        List<String> reasons = new CopyOnWriteArrayList<>();
        images.pipeline().rejects().subscribe(bad -> reasons.add(bad.reason()));
        Engines.run(images);
        assertThat(reasons)
                .satisfiesExactly(
                        reason -> assertThat(reason).contains("Truncated"),
                        reason -> assertThat(reason).contains("cut short"),
                        reason -> assertThat(reason).contains("not a PNG or JPEG"),
                        reason -> assertThat(reason).contains("more than the 1,024 pixels"));
    }
}
