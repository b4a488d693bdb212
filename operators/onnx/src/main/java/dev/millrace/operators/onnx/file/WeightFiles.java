package dev.millrace.operators.onnx.file;

import static java.util.Objects.requireNonNull;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import com.google.protobuf.ByteString;
import dev.millrace.engine.data.Options;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Brings in the weights that a model keeps in other files. Those must lie in its folder or below. */
final class WeightFiles {
    private final URI model;
    private final Set<Path> opened = new HashSet<>();
    private long totalBytes;

    WeightFiles(URI model) {
        this.model = model;
    }

    Set<Path> opened() {
        return opened;
    }

    GraphProto inline(GraphProto graph) throws IOException, URISyntaxException {
        GraphProto.Builder whole = graph.toBuilder();
        for (TensorProto.Builder tensor : whole.getInitializerBuilderList()) {
            inline(tensor);
        }
        for (var sparse : whole.getSparseInitializerBuilderList()) {
            inline(sparse.getValuesBuilder());
            inline(sparse.getIndicesBuilder());
        }
        for (NodeProto.Builder node : whole.getNodeBuilderList()) {
            for (AttributeProto.Builder attribute : node.getAttributeBuilderList()) {
                if (attribute.hasT()) {
                    inline(attribute.getTBuilder());
                } else if (attribute.hasG()) {
                    attribute.setG(inline(attribute.getG()));
                }
            }
        }
        return whole.build();
    }

    private void inline(TensorProto.Builder tensor) throws IOException, URISyntaxException {
        if (tensor.getDataLocation() != TensorProto.DataLocation.EXTERNAL) {
            return;
        }
        Map<String, String> entries = new HashMap<>();
        tensor.getExternalDataList().forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
        Options place = Options.of(entries);
        String file = place.text("location");
        long room = ModelFile.MOST_BYTES - totalBytes;
        long length = place.has("length") ? place.whole("length") : room;
        if (length < 0 || length > room) {
            throw new PipelineException("its weights must come to less than 2 GiB");
        }
        try (InputStream in = open(file)) {
            in.skipNBytes(place.has("offset") ? place.whole("offset") : 0);
            byte[] bytes = in.readNBytes((int) length);
            if (place.has("length") && bytes.length < length) {
                throw new PipelineException("its weight file " + Messages.quote(file) + " was cut short");
            }
            totalBytes += bytes.length;
            tensor.clearExternalData().clearDataLocation().setRawData(ByteString.copyFrom(bytes));
        }
    }

    private InputStream open(String file) throws IOException, URISyntaxException {
        if (file.matches("(?s)[/\\\\].*|.*[:\\p{Cc}].*|(.*[/\\\\])?\\.\\.([/\\\\].*)?")) {
            throw outside(file);
        }
        if (!"file".equals(model.getScheme())) {
            String folder = model.toString().substring(0, model.toString().lastIndexOf('/') + 1);
            return new URI(folder + new URI(null, null, file, null).getRawPath())
                    .toURL()
                    .openStream();
        }
        Path folder = requireNonNull(Path.of(model).getParent()).toRealPath();
        Path weights = folder.resolve(file).toRealPath();
        if (!weights.startsWith(folder) || !Files.isRegularFile(weights)) {
            throw outside(file);
        }
        opened.add(weights);
        return Files.newInputStream(weights);
    }

    private static PipelineException outside(String file) {
        return new PipelineException(
                "it asks for weights from " + Messages.quote(file) + ", which is not a file in the model's own folder");
    }
}
