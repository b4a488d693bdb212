package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.expr.Expr;
import dev.millrace.engine.expr.Lowering;
import java.util.Map;

/** Values that stand in for missing ones. */
public final class Fills {
    private Fills() {}

    /** A constant as a column's type, which must hold it as it is. */
    public static Expr as(DType type, Expr fill) {
        Tensor value = Lowering.lower(fill, Map.of(), Map.of()).node().uniform();
        DType given = value == null ? null : value.type().element();
        boolean fits = value != null
                && given != null
                && (type.isNumeric()
                        ? given.isNumeric() && (type.isFloat() || (!given.isFloat() && type.holds(value.getLong(0))))
                        : given == type || given == DType.STRING);
        if (!fits) {
            throw new PipelineException(
                    "the fill must be one value that " + type + " can hold" + (value == null ? "" : ", not " + value));
        }
        return type == DType.STRING ? fill : fill.cast(type);
    }
}
