package dev.millrace.operators.files.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.engine.data.Units;
import dev.millrace.engine.error.Messages;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/** A cursor over the lines of an input. Each is parsed alone, so that a broken one spoils no other. */
final class JsonLines {
    /** Takes a field whose value's first token is current, and gives null or what is wrong with it. */
    interface Field {
        @Nullable
        String read(String name, JsonParser value);
    }

    /** Python writes a bare NaN and Infinity. */
    static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    private static final int LONGEST_LINE = 256 << 20;

    private final InputStream in;
    private byte[] bytes;
    private int start;
    private int end = -1;
    private int filled;
    private long line;
    /** Whether all lines are here already, in an array that others share. */
    private boolean isWhole;

    JsonLines(InputStream in, long linesAbove) {
        this.in = in;
        line = linesAbove;
        bytes = new byte[(1 << 16) + UsualValues.SLACK];
    }

    JsonLines(LineBlocks.Block block) {
        in = InputStream.nullInputStream();
        line = block.linesAbove();
        bytes = block.bytes();
        end = block.start() - 1;
        filled = block.end();
        isWhole = true;
    }

    boolean next() throws IOException {
        start = Math.min(end + 1, filled);
        line++;
        for (end = start; end < filled || (!isWhole && fill()); ) {
            long breaks = Bytes.matches(Bytes.word(bytes, end), '\n');
            end = Math.min(filled, end + Bytes.first(breaks));
            if (end < filled && breaks != 0) {
                return true;
            }
        }
        return end > start;
    }

    /** Tries the quick way to read the line. */
    boolean read(UsualObject usual) {
        return end < filled && usual.read(bytes, start, end);
    }

    byte[] bytes() {
        return bytes;
    }

    private boolean fill() throws IOException {
        if (start > 0) {
            System.arraycopy(bytes, start, bytes, 0, filled - start);
            filled -= start;
            end -= start;
            start = 0;
        }
        if (filled == LONGEST_LINE) {
            throw new IOException("line " + line + " is longer than " + Units.formatSize(LONGEST_LINE));
        }
        if (filled + UsualValues.SLACK == bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * filled + UsualValues.SLACK);
        }
        int count = in.read(bytes, filled, bytes.length - UsualValues.SLACK - filled);
        filled += Math.max(count, 0);
        return count > 0;
    }

    long line() {
        return line;
    }

    boolean isBlank() {
        int at = line == 1 && text().startsWith("\ufeff") ? start + 3 : start;
        while (at < end && (bytes[at] == ' ' || bytes[at] == '\t' || bytes[at] == '\r')) {
            at++;
        }
        return at == end;
    }

    String text() {
        return new String(bytes, start, end - start, UTF_8).stripTrailing();
    }

    /** Hands over each field of the line's object, and gives null or what is wrong with the line. */
    @Nullable
    String parse(Field field) throws IOException {
        if (line == 1 && IntStream.range(start, Math.min(end, start + 4)).anyMatch(at -> bytes[at] == 0)) {
            throw new IOException("JSON Lines must be UTF-8, but this looks like UTF-16; save it with that encoding");
        }
        try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), bytes, start, end - start)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                return Messages.quote(text()) + " is not a JSON object";
            }
            String problem = fields(parser, "", field);
            return problem != null || parser.nextToken() == null ? problem : "the line holds more than one JSON value";
        } catch (JacksonException broken) {
            return Messages.quote(text()) + " is not valid JSON: "
                    + Messages.shorten(String.valueOf(broken.getOriginalMessage()), 120);
        }
    }

    /** The fields of an inner object are named by their path, as in {@code user.id}. */
    private static @Nullable String fields(JsonParser parser, String path, Field field) {
        for (String key = parser.nextName(); key != null; key = parser.nextName()) {
            String name = path.isEmpty() ? key : path + key;
            String problem = parser.nextToken() == JsonToken.START_OBJECT
                    ? fields(parser, name + ".", field)
                    : field.read(name, parser);
            if (problem != null) {
                return problem;
            }
        }
        return null;
    }

    /** The text of a scalar token. */
    static Chars scalar(JsonParser parser, Chars view) {
        return parser.currentToken() == JsonToken.VALUE_NULL
                ? view.view(view.array, 0, 0)
                : view.view(parser.getStringCharacters(), parser.getStringOffset(), parser.getStringLength());
    }
}
