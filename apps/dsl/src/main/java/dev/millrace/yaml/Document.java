package dev.millrace.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.engine.data.Units;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.Origin;
import dev.millrace.engine.error.PipelineException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.schema.FailsafeSchema;

/** YAML as a tree of text that remembers its lines. No scalar is given a type here, so {@code no} stays a word. */
final class Document {
    private static final int MAX_BYTES = 8 << 20;
    private static final int MAX_NESTING = 32;

    /** Aliases can make a small file stand for a vast tree. */
    private static final int MAX_VALUES = 1 << 20;

    static final String QUOTE_IT =
            "inside {} YAML splits a value at a comma or a bracket, so put the whole expression in quotes";

    private final String name;
    private final String text;
    private int values;

    private Document(String name, String text) {
        this.name = name;
        this.text = text;
    }

    static Item read(Location location) {
        try (InputStream in = location.open()) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new IOException("a pipeline file has at most " + Units.formatSize(MAX_BYTES));
            }
            return new Document(
                            location.toString(),
                            UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString())
                    .parse();
        } catch (CharacterCodingException problem) {
            throw new PipelineException(
                    "cannot read " + location + ": a pipeline file must be saved as UTF-8", problem);
        } catch (IOException problem) {
            throw new PipelineException("cannot read the pipeline: " + Messages.reason(problem), problem);
        }
    }

    private Item parse() {
        LoadSettings settings = LoadSettings.builder()
                .setSchema(new FailsafeSchema())
                .setCodePointLimit(MAX_BYTES)
                .setMaxAliasesForCollections(MAX_VALUES)
                .build();
        try {
            // Composing recurses, so the depth is checked before it.
            int depth = 0;
            for (Event event : new Parse(settings).parseString(text)) {
                if (event instanceof CollectionStartEvent) {
                    depth++;
                } else if (event instanceof CollectionEndEvent) {
                    depth--;
                }
                checkNesting(depth, event.getStartMark());
            }
            return convert(
                    new Compose(settings)
                            .composeString(text)
                            .orElseThrow(() -> new PipelineException(name + " is empty")),
                    0);
        } catch (MarkedYamlEngineException problem) {
            String advice = String.valueOf(problem.getContext()).contains("flow") ? "; " + QUOTE_IT : "";
            throw new PipelineException("this is not valid YAML: " + problem.getProblem() + advice)
                    .at(origin(problem.getProblemMark()), "");
        } catch (YamlEngineException problem) {
            throw new PipelineException(name + " is not valid YAML: " + problem.getMessage());
        }
    }

    private void checkNesting(int depth, Optional<Mark> mark) {
        if (depth > MAX_NESTING || ++values > MAX_VALUES) {
            throw new PipelineException("a pipeline file nests at most " + MAX_NESTING + " levels and holds at most "
                            + Messages.count(MAX_VALUES / 2, "value"))
                    .at(origin(mark), "");
        }
    }

    private Item convert(Node node, int depth) {
        checkNesting(depth, node.getStartMark());
        Origin origin = origin(node.getStartMark());
        if (node instanceof SequenceNode sequence) {
            return new Item(
                    sequence.getValue().stream()
                            .map(entry -> convert(entry, depth + 1))
                            .toList(),
                    origin);
        }
        if (!(node instanceof MappingNode mapping)) {
            return new Item(((ScalarNode) node).getValue(), origin);
        }
        Map<String, Item> entries = new LinkedHashMap<>();
        for (NodeTuple entry : mapping.getValue()) {
            Item key = convert(entry.getKeyNode(), depth + 1);
            Item value = convert(entry.getValueNode(), depth + 1);
            if (entry.getValueNode() instanceof ScalarNode scalar
                    && scalar.isPlain()
                    && scalar.getValue().isEmpty()
                    && !key.text().matches("[a-z_]+")) {
                throw key.mistake(Messages.quote(key.text()) + " has no value; " + QUOTE_IT);
            }
            new Item(value.content(), key.origin()).addTo(entries, key.text());
        }
        return new Item(entries, origin);
    }

    private Origin origin(Optional<Mark> mark) {
        int line = mark.map(Mark::getLine).orElse(0);
        return new Origin(
                name, line + 1, () -> text.lines().skip(line).findFirst().orElse(""));
    }
}
