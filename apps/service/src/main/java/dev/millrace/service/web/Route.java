package dev.millrace.service.web;

import java.io.IOException;
import java.util.Optional;

/**
 * One operation of the API.
 *
 * @param template a path in which a part such as {@code {name}} stands for any text
 */
public record Route(String method, String template, Guard guard, Handler handler) {
    /** Who may call it. */
    public enum Guard {
        OPEN,
        PAGE,
        TOKEN
    }

    /** Unless its route is open to all, it runs on a thread of its own, where it may block. */
    public interface Handler {
        Reply answer(Call call) throws IOException, InterruptedException;
    }

    public Route(String method, String template, Handler handler) {
        this(method, template, Guard.TOKEN, handler);
    }

    /** The part of a path that stands where the template has its variable, if the path fits. */
    Optional<String> match(String path) {
        String[] wanted = template.split("/", -1);
        String[] given = path.split("/", -1);
        if (wanted.length != given.length) {
            return Optional.empty();
        }
        String variable = "";
        for (int i = 0; i < wanted.length; i++) {
            if (wanted[i].startsWith("{")) {
                variable = given[i];
            } else if (!wanted[i].equals(given[i])) {
                return Optional.empty();
            }
        }
        return Optional.of(variable);
    }
}
