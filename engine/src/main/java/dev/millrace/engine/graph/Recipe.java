package dev.millrace.engine.graph;

import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Tensor;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** One step as a user sees it, which may take several to carry out. They run in a row, under one name. */
public interface Recipe {
    /** Its key in a pipeline file. */
    String kind();

    default int inputs() {
        return 1;
    }

    /** The files that it was built from, which no sink may then replace. */
    default List<Path> madeFrom() {
        return List.of();
    }

    /** Throws a {@link PipelineException} if it does not fit its inputs. The first step reads all of them. */
    List<Step> steps(List<Schema> inputs, Map<String, Tensor> constants);
}
