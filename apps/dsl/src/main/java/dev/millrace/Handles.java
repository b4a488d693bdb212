package dev.millrace;

import dev.millrace.engine.data.Schema;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.InaccessibleObjectException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps a method handle for each class and schema, as a new one is slow until it has been compiled in its turn. */
final class Handles extends ClassValue<Map<Schema, MethodHandle>> {
    private static final int MOST_SCHEMAS = 64;

    interface Maker {
        MethodHandle make() throws ReflectiveOperationException;
    }

    @Override
    protected Map<Schema, MethodHandle> computeValue(Class<?> type) {
        return new ConcurrentHashMap<>();
    }

    MethodHandle get(Class<?> type, Schema schema, Maker maker) {
        Map<Schema, MethodHandle> known = get(type);
        if (known.size() > MOST_SCHEMAS) {
            known.clear();
        }
        return known.computeIfAbsent(schema, _ -> {
            try {
                return maker.make();
            } catch (ReflectiveOperationException | InaccessibleObjectException problem) {
                throw JavaValues.inaccessible(type, problem);
            }
        });
    }
}
