package dev.millrace.engine.graph;

import dev.millrace.engine.data.Options;
import dev.millrace.engine.expr.Expr;
import java.net.URL;

/** Brings a kind of step to the pipeline file. Providers are found through {@link java.util.ServiceLoader}. */
public interface RecipeProvider {
    /** What a step's options may refer to. */
    interface Site {
        /** A file beside the pipeline file, on disk or on the class path. */
        URL locate(String relativePath);

        /** Parses the text that the options hold at a path of keys, with its parameters filled in. */
        Expr expression(String... keys);
    }

    String kind();

    /** A plain value in the file stands for the option {@code path}. */
    Recipe read(Options options, Site site);
}
