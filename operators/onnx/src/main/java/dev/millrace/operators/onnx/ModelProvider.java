package dev.millrace.operators.onnx;

import dev.millrace.engine.data.Options;
import dev.millrace.engine.graph.Recipe;
import dev.millrace.engine.graph.RecipeProvider;

/** Reads the {@code model} step of a pipeline file. */
public final class ModelProvider implements RecipeProvider {
    @Override
    public String kind() {
        return Onnx.KIND;
    }

    @Override
    public Recipe read(Options options, Site site) {
        options.allow("path", "inputs", "outputs", "state", "by", "runtime", "explode");
        Onnx model = Onnx.load(site.locate(options.text("path")))
                .by(options.names("by").toArray(String[]::new))
                .runtime(options.text("runtime", "auto"));
        for (String input : options.nested("inputs").keys()) {
            model = model.input(input, site.expression("inputs", input));
        }
        for (String column : options.nested("outputs").keys()) {
            model = model.output(column, options.nested("outputs").text(column));
        }
        for (String input : options.nested("state").keys()) {
            model = model.state(input, options.nested("state").text(input));
        }
        return options.flag("explode", false) ? model.explode() : model;
    }
}
