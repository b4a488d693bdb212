package dev.millrace.engine.expr;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits an expression into tokens, one ahead of the parser. */
final class Lexer {
    enum Kind {
        NUMBER,
        WORD,
        QUOTED_NAME,
        STRING,
        SYMBOL,
        END
    }

    record Token(Kind kind, String text, int position) {}

    private static final Pattern NUMBER =
            Pattern.compile("(?:\\d[\\d_]*+(?:\\.[\\d_]*+)?|\\.\\d[\\d_]*+)(?:[eE][+-]?\\d++)?");
    private static final List<String> LONG_SYMBOLS = List.of("...", "**", "//", "<=", ">=", "==", "!=");

    private final String text;
    private final Matcher number;
    private int at;
    private Token next;

    Lexer(String text) {
        this.text = text;
        number = NUMBER.matcher(text);
        next = scan();
    }

    Token peek() {
        return next;
    }

    Token take() {
        Token taken = next;
        next = scan();
        return taken;
    }

    /** Whether the next token is this symbol or keyword. */
    boolean sees(String spelling) {
        return (next.kind == Kind.SYMBOL || next.kind == Kind.WORD) && next.text.equals(spelling);
    }

    boolean accept(String spelling) {
        boolean seen = sees(spelling);
        if (seen) {
            take();
        }
        return seen;
    }

    PipelineException error(String problem, int position) {
        return new PipelineException(problem + " at character " + (position + 1) + " of " + Messages.quote(text));
    }

    private Token scan() {
        while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
            at++;
        }
        int start = at;
        if (at == text.length()) {
            return new Token(Kind.END, "", start);
        }
        int first = text.codePointAt(at);
        if (first == '\'' || first == '"' || first == '`') {
            return new Token(first == '`' ? Kind.QUOTED_NAME : Kind.STRING, quoted((char) first), start);
        }
        if (number.region(at, text.length()).lookingAt()) {
            at = number.end();
            return new Token(Kind.NUMBER, text.substring(start, at).replace("_", ""), start);
        }
        if (first == '_' || Character.isUnicodeIdentifierStart(first)) {
            while (at < text.length() && Character.isUnicodeIdentifierPart(text.codePointAt(at))) {
                at = text.offsetByCodePoints(at, 1);
            }
            return new Token(Kind.WORD, text.substring(start, at), start);
        }
        String symbol = LONG_SYMBOLS.stream()
                .filter(spelling -> text.startsWith(spelling, start))
                .findFirst()
                .orElse(Character.toString(first));
        at += symbol.length();
        return new Token(Kind.SYMBOL, symbol, start);
    }

    private String quoted(char quote) {
        int start = at++;
        StringBuilder value = new StringBuilder();
        while (at < text.length() && text.charAt(at) != quote) {
            char c = text.charAt(at++);
            int escape = c == '\\' && at < text.length() ? "nrt\\'\"`".indexOf(text.charAt(at)) : -1;
            value.append(escape < 0 ? c : "\n\r\t\\'\"`".charAt(escape));
            at += escape < 0 ? 0 : 1;
        }
        if (at++ == text.length()) {
            throw error("the quote is never closed", start);
        }
        return value.toString();
    }
}
