package dev.millrace.cluster.data;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.Portable;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads values against the types that are expected of them. A class is checked before any of its code runs, and a
 * length before anything is allocated for it.
 */
final class DataReader {
    private static final ClassLoader LOADER = requireNonNull(DataReader.class.getClassLoader());

    private final ByteBuffer in;
    private final List<Object> finished = new ArrayList<>();
    private int depth;

    DataReader(ByteBuffer in) {
        this.in = in;
    }

    <T> T readAll(Class<T> type) {
        try {
            if (in.get() != PlainData.VERSION) {
                throw new PipelineException("a message is from another version of Millrace");
            }
            T value = present(type);
            if (in.hasRemaining()) {
                throw new IllegalArgumentException("it goes on after its end");
            }
            return value;
        } catch (PipelineException problem) {
            throw problem;
        } catch (ClassNotFoundException | NoClassDefFoundError missing) {
            throw new PipelineException(
                    "the class "
                            + Messages.shorten(
                                    String.valueOf(missing.getMessage()).replace('/', '.'), 200)
                            + " is not on the class path",
                    missing);
        } catch (InvocationTargetException wrapper) {
            throw new PipelineException(Messages.reason(requireNonNull(wrapper.getCause())), wrapper);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError problem) {
            throw new PipelineException("a message is damaged, or its classes differ from these: " + problem, problem);
        }
    }

    private <T> T present(Class<T> type) throws ReflectiveOperationException {
        return type.cast(requireNonNull(read(new Slot(type))));
    }

    private @Nullable Object read(Slot expected) throws ReflectiveOperationException {
        Tag tag = Tag.ALL.get(in.get());
        Object value = switch (tag) {
            case LIST, SET, OPTIONAL, MAP, CLASS, ENUM, OBJECT -> compound(tag, expected);
            default -> flat(tag);
        };
        if (value != null && !expected.holds(value.getClass())) {
            throw unexpected(value.getClass(), expected);
        }
        return value;
    }

    /** This is apart from what recurses, which keeps the frames of the deepest value within a stack. */
    private @Nullable Object flat(Tag tag) {
        return switch (tag) {
            case AGAIN -> finished.get(in.getInt());
            case BOOLEAN -> Boolean.valueOf(in.get() != 0);
            case INT -> Integer.valueOf(in.getInt());
            case LONG -> Long.valueOf(in.getLong());
            case FLOAT -> Float.valueOf(in.getFloat());
            case DOUBLE -> Double.valueOf(in.getDouble());
            case STRING -> text();
            case BYTES -> bytes();
            default -> null;
        };
    }

    private Object compound(Tag tag, Slot expected) throws ReflectiveOperationException {
        if (++depth > PlainData.MOST_DEPTH) {
            throw new IllegalArgumentException("it is nested too deeply");
        }
        Object value = switch (tag) {
            case LIST -> items(expected);
            case SET -> new LinkedHashSet<>(items(expected));
            case OPTIONAL -> items(expected).stream().findFirst();
            case MAP -> map(expected);
            case CLASS -> Class.forName(text(), false, LOADER);
            case ENUM -> constant(expected);
            default -> object(expected);
        };
        depth--;
        finished.add(value);
        return value;
    }

    private List<Object> items(Slot expected) throws ReflectiveOperationException {
        List<Object> items = new ArrayList<>();
        for (int left = length(); left > 0; left--) {
            items.add(requireNonNull(read(expected.argument(0))));
        }
        return List.copyOf(items);
    }

    private Map<Object, Object> map(Slot expected) throws ReflectiveOperationException {
        Map<Object, Object> map = new LinkedHashMap<>();
        for (int left = length(); left > 0; left--) {
            map.put(requireNonNull(read(expected.argument(0))), requireNonNull(read(expected.argument(1))));
        }
        return map;
    }

    private Object constant(Slot expected) throws ReflectiveOperationException {
        Class<?> type = permitted(expected);
        String name = present(String.class);
        return Stream.of(requireNonNull(type.getEnumConstants()))
                .filter(constant -> ((Enum<?>) constant).name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private Object object(Slot expected) throws ReflectiveOperationException {
        Class<?> type = permitted(expected);
        RecordComponent[] components = Objects.requireNonNullElse(type.getRecordComponents(), new RecordComponent[0]);
        if (in.getInt() != components.length || !(type.isRecord() || DataWriter.isBare(type))) {
            throw new IllegalArgumentException(type.getName() + " has other fields here");
        }
        @Nullable Object[] values = new Object[components.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = read(new Slot(components[i].getGenericType()));
        }
        return make(type, components, values);
    }

    private static Object make(Class<?> type, RecordComponent[] components, @Nullable Object[] values)
            throws ReflectiveOperationException {
        Constructor<?> constructor = type.getDeclaredConstructor(
                Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new));
        constructor.setAccessible(true);
        Object made = constructor.newInstance(values);
        return made instanceof Portable.StandIn standIn ? standIn.revive() : made;
    }

    private Class<?> permitted(Slot expected) throws ReflectiveOperationException {
        Class<?> type = present(Class.class);
        if (!expected.permits(type)) {
            throw unexpected(type, expected);
        }
        return type;
    }

    private static IllegalArgumentException unexpected(Class<?> found, Slot expected) {
        return new IllegalArgumentException("a " + found.getName() + " stands in place of a " + expected);
    }

    private String text() {
        return new String(bytes().toArray(JAVA_BYTE), UTF_8);
    }

    private MemorySegment bytes() {
        int length = length();
        MemorySegment view = MemorySegment.ofBuffer(in.slice(in.position(), length));
        in.position(in.position() + length);
        return view;
    }

    /** Every item takes a byte or more. */
    private int length() {
        return Objects.checkIndex(in.getInt(), in.remaining() + 1);
    }
}
