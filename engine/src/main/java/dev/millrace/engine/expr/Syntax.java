package dev.millrace.engine.expr;

/** The names of the calls that stand for syntax. No text can spell them as a function. */
final class Syntax {
    static final String LIST = "[,]";
    static final String INDEX = "[]";
    static final String SLICE = ":";
    static final String NONE = "(None)";
    static final String ELLIPSIS = "...";
    static final String NEGATE = "unary -";

    private Syntax() {}

    static boolean is(Expr expr, String function) {
        return expr instanceof Expr.Call call && call.function().equals(function);
    }

    /** Whether it is a subscript that keeps or adds axes, and so has no value of its own. */
    static boolean isAxisSubscript(Expr expr) {
        return is(expr, SLICE) || is(expr, NONE) || is(expr, ELLIPSIS);
    }
}
