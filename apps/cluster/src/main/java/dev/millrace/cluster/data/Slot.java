package dev.millrace.cluster.data;

import dev.millrace.engine.graph.Portable;
import java.lang.invoke.MethodType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;

/** The declared type of a value. The writer asks it what the reader will, so that what cannot arrive never leaves. */
record Slot(Type type) {
    /** The slot of a collection's items, or of a map's keys (0) or values (1). */
    Slot argument(int position) {
        return new Slot(
                type instanceof ParameterizedType generic ? generic.getActualTypeArguments()[position] : Object.class);
    }

    boolean holds(Class<?> found) {
        return raw(type).isAssignableFrom(found);
    }

    /** Whether an object of a class may be made for it. Where any object would do, only Millrace's own are. */
    boolean permits(Class<?> made) {
        if (Portable.StandIn.class.isAssignableFrom(made)) {
            return true;
        }
        boolean vague = raw(type) == Object.class || raw(type) == Record.class;
        return vague ? made.getName().startsWith("dev.millrace.") : holds(made);
    }

    private static Class<?> raw(Type type) {
        return switch (type) {
            case Class<?> plain ->
                plain.isPrimitive() ? MethodType.methodType(plain).wrap().returnType() : plain;
            case ParameterizedType generic -> raw(generic.getRawType());
            case WildcardType wildcard -> raw(wildcard.getUpperBounds()[0]);
            case TypeVariable<?> variable -> raw(variable.getBounds()[0]);
            default -> Object.class;
        };
    }

    @Override
    public String toString() {
        return type.getTypeName();
    }
}
