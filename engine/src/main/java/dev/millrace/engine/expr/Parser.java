package dev.millrace.engine.expr;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Python's expression grammar, by recursive descent from the loosest operator to the tightest. */
final class Parser {
    private static final int MAX_LENGTH = 1 << 20;
    private static final int MAX_NESTING = 200;
    private static final List<String> COMPARISONS = List.of("<", "<=", ">", ">=", "==", "!=", "in", "not");
    private static final Set<String> KEYWORDS = Set.of("and", "or", "not", "in", "if", "else");
    private static final Map<String, String> ADVICE =
            Map.of("&", "and", "|", "or", "~", "not", "!", "not", "^", "**", "=", "==");

    private final Lexer tokens;
    private int nesting;

    Parser(String text) {
        if (text.length() > MAX_LENGTH) {
            throw new PipelineException("an expression has at most " + Messages.count(MAX_LENGTH, "character"));
        }
        tokens = new Lexer(text);
    }

    Expr parse() {
        Expr expr = conditional();
        if (tokens.peek().kind() != Lexer.Kind.END) {
            throw unexpected("an operator");
        }
        return expr;
    }

    private Expr nested(Supplier<Expr> rule) {
        if (++nesting > MAX_NESTING) {
            throw tokens.error(
                    "nesting deeper than " + MAX_NESTING + " levels",
                    tokens.peek().position());
        }
        Expr expr = rule.get();
        nesting--;
        return expr;
    }

    private Expr conditional() {
        Expr value = chain(() -> chain(this::negation, "and"), "or");
        if (!tokens.accept("if")) {
            return value;
        }
        Expr condition = nested(this::conditional);
        expect("else");
        return Expr.call("where", condition, value, nested(this::conditional));
    }

    private Expr chain(Supplier<Expr> operand, String... operators) {
        Expr left = operand.get();
        while (Stream.of(operators).anyMatch(tokens::sees)) {
            left = Expr.call(tokens.take().text(), left, operand.get());
        }
        return left;
    }

    private Expr negation() {
        return tokens.accept("not") ? nested(this::negation).not() : comparison();
    }

    private Expr comparison() {
        Expr left = sum();
        Expr all = null;
        while (COMPARISONS.stream().anyMatch(tokens::sees)) {
            boolean negated = tokens.accept("not");
            if (negated && !tokens.sees("in")) {
                throw unexpected("'in'");
            }
            String operator = tokens.take().text();
            Expr right = sum();
            Expr test = negated ? Expr.call(operator, left, right).not() : Expr.call(operator, left, right);
            all = all == null ? test : all.and(test);
            left = right;
        }
        return all == null ? left : all;
    }

    private Expr sum() {
        return chain(() -> chain(this::signed, "*", "/", "//", "%", "@"), "+", "-");
    }

    private Expr signed() {
        if (tokens.accept("-")) {
            return nested(this::signed).neg();
        }
        if (tokens.accept("+")) {
            return nested(this::signed);
        }
        Expr base = atom();
        while (tokens.accept("[")) {
            List<Expr> parts = new ArrayList<>(List.of(base));
            parts.addAll(items("]", this::subscript));
            base = new Expr.Call(Syntax.INDEX, parts, Map.of());
        }
        return tokens.accept("**") ? base.pow(nested(this::signed)) : base;
    }

    private Expr subscript() {
        if (tokens.accept("...")) {
            return Expr.call(Syntax.ELLIPSIS);
        }
        Expr start = tokens.sees(":") ? Expr.call(Syntax.NONE) : conditional();
        if (!tokens.accept(":")) {
            return start;
        }
        Expr stop = bound();
        return Expr.call(Syntax.SLICE, start, stop, tokens.accept(":") ? bound() : Expr.call(Syntax.NONE));
    }

    private Expr bound() {
        return tokens.sees(":") || tokens.sees(",") || tokens.sees("]") ? Expr.call(Syntax.NONE) : conditional();
    }

    private Expr atom() {
        if (tokens.accept("[")) {
            return new Expr.Call(Syntax.LIST, items("]", this::conditional), Map.of());
        }
        if (tokens.accept("(")) {
            List<Expr> items = new ArrayList<>(List.of(nested(this::conditional)));
            if (!tokens.accept(",")) {
                expect(")");
                return items.getFirst();
            }
            items.addAll(items(")", this::conditional));
            return new Expr.Call(Syntax.LIST, items, Map.of());
        }
        Lexer.Token token = tokens.peek();
        return switch (token.kind()) {
            case NUMBER -> number(tokens.take());
            case STRING -> Expr.of(tokens.take().text());
            case QUOTED_NAME -> new Expr.Name(tokens.take().text());
            case WORD -> word();
            case SYMBOL, END -> throw unexpected("a value");
        };
    }

    private Expr number(Lexer.Token token) {
        if (!token.text().chars().allMatch(Character::isDigit)) {
            return Expr.of(Double.parseDouble(token.text()));
        }
        try {
            return Expr.of(Long.parseLong(token.text()));
        } catch (NumberFormatException _) {
            throw tokens.error("an integer too large for i64", token.position());
        }
    }

    private Expr word() {
        if (KEYWORDS.contains(tokens.peek().text())) {
            throw unexpected("a value");
        }
        String word = tokens.take().text();
        if (tokens.accept("(")) {
            return call(word);
        }
        return switch (word) {
            case "True", "true" -> Expr.of(true);
            case "False", "false" -> Expr.of(false);
            case "None" -> Expr.call(Syntax.NONE);
            default -> new Expr.Name(word);
        };
    }

    private Expr call(String function) {
        List<Expr> arguments = new ArrayList<>();
        Map<String, Expr> keywords = new LinkedHashMap<>();
        items(")", () -> {
            int position = tokens.peek().position();
            Expr argument = conditional();
            if (argument instanceof Expr.Name(String keyword) && tokens.accept("=")) {
                if (keywords.put(keyword, conditional()) != null) {
                    throw tokens.error("the keyword '" + keyword + "' is given twice", position);
                }
            } else if (keywords.isEmpty()) {
                arguments.add(argument);
            } else {
                throw tokens.error("an argument without a keyword follows one with a keyword", position);
            }
            return argument;
        });
        return new Expr.Call(function, arguments, keywords);
    }

    private List<Expr> items(String closing, Supplier<Expr> item) {
        List<Expr> items = new ArrayList<>();
        while (!tokens.accept(closing)) {
            items.add(nested(item));
            if (!tokens.accept(",") && !tokens.sees(closing)) {
                throw unexpected("',' or '" + closing + "'");
            }
        }
        return items;
    }

    private void expect(String spelling) {
        if (!tokens.accept(spelling)) {
            throw unexpected("'" + spelling + "'");
        }
    }

    private PipelineException unexpected(String wanted) {
        Lexer.Token token = tokens.peek();
        String found = token.kind() == Lexer.Kind.END ? "the end" : Messages.quote(token.text());
        String advice = token.kind() == Lexer.Kind.SYMBOL && ADVICE.containsKey(token.text())
                ? " (did you mean '" + ADVICE.get(token.text()) + "'?)"
                : "";
        return tokens.error("expected " + wanted + " but found " + found + advice, token.position());
    }
}
