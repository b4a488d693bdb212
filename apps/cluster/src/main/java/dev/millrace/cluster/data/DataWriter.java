package dev.millrace.cluster.data;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.Derivation;
import dev.millrace.engine.graph.Portable;
import dev.millrace.engine.graph.Step;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.security.CodeSource;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes values, each object once however often it is met. Without a stream it only finds out whether it could. */
final class DataWriter {
    private static final int SLICE_BYTES = 1 << 16;

    private final DataOutputStream out;
    private final boolean isTrial;
    private final Map<Step, Derivation> derivations;
    private final IdentityHashMap<Object, Integer> written = new IdentityHashMap<>();
    private final IdentityHashMap<Object, Optional<String>> obstacles = new IdentityHashMap<>();
    private @Nullable DataWriter trial;
    private int depth;

    DataWriter(@Nullable OutputStream stream, Map<Step, Derivation> derivations) {
        out = new DataOutputStream(stream == null ? OutputStream.nullOutputStream() : stream);
        isTrial = stream == null;
        this.derivations = derivations;
    }

    void writeAll(Object value) {
        try {
            write(value, new Slot(arrivesAs(value)));
        } catch (IOException | ReflectiveOperationException | InaccessibleObjectException problem) {
            throw new PipelineException(Messages.reason(problem), problem);
        }
    }

    Optional<String> obstacle(Object value) {
        return obstacles.computeIfAbsent(value, _ -> {
            try {
                depth = 0;
                writeAll(value);
                return Optional.empty();
            } catch (PipelineException problem) {
                return Optional.of(Messages.reason(problem));
            }
        });
    }

    /** What does not recurse is in methods of its own, which keeps the frames of the deepest value within a stack. */
    private void write(@Nullable Object value, Slot slot) throws IOException, ReflectiveOperationException {
        if (value instanceof Collection || value instanceof Map) {
            requireCopyServes(value, slot);
        }
        if (value == null) {
            tag(Tag.NULL);
        } else if (!writeFlat(value)) {
            // A trial leaves room for what a step travels in.
            if (++depth > PlainData.MOST_DEPTH - (isTrial ? 16 : 0)) {
                throw new PipelineException("it is nested too deeply to travel");
            }
            writeCompound(value, slot);
            depth--;
            written.put(value, written.size());
        }
    }

    /** Says false for a new value that has parts. */
    private boolean writeFlat(Object value) throws IOException {
        Integer earlier = written.get(value);
        switch (value) {
            case Object _ when earlier != null -> tag(Tag.AGAIN).writeInt(earlier);
            case Boolean flag -> tag(Tag.BOOLEAN).writeBoolean(flag);
            case Integer number -> tag(Tag.INT).writeInt(number);
            case Long number -> tag(Tag.LONG).writeLong(number);
            case Float number -> tag(Tag.FLOAT).writeFloat(number);
            case Double number -> tag(Tag.DOUBLE).writeDouble(number);
            case String text -> text(Tag.STRING, text);
            case MemorySegment memory -> bytes(Tag.BYTES, memory);
            default -> {
                return false;
            }
        }
        return true;
    }

    private void writeCompound(Object value, Slot slot) throws IOException, ReflectiveOperationException {
        switch (value) {
            case List<?> list -> items(Tag.LIST, list, slot);
            case Set<?> set -> items(Tag.SET, set, slot);
            case Optional<?> optional -> items(Tag.OPTIONAL, optional.stream().toList(), slot);
            case Map<?, ?> map -> entries(map, slot);
            case Class<?> type -> {
                requireShared(type);
                text(Tag.CLASS, type.getName());
            }
            case Enum<?> constant -> {
                tag(Tag.ENUM);
                writeClass(constant.getDeclaringClass(), slot);
                text(Tag.STRING, constant.name());
            }
            default -> object(Objects.requireNonNullElse(standIn(value), value), slot);
        }
    }

    /** The class of the copy that a reader makes. */
    private static Class<?> arrivesAs(Object value) {
        return switch (value) {
            case List<?> _ -> List.class;
            case Set<?> _ -> LinkedHashSet.class;
            case Map<?, ?> _ -> LinkedHashMap.class;
            case Enum<?> constant -> constant.getDeclaringClass();
            default -> value.getClass();
        };
    }

    private static void requireCopyServes(Object collection, Slot slot) {
        if (!slot.holds(arrivesAs(collection))) {
            throw staysHome("a " + slot + ", where only a List, a Set or a Map would travel");
        }
        if (collection instanceof IdentityHashMap
                || (collection instanceof SortedMap<?, ?> map && map.comparator() != null)
                || (collection instanceof SortedSet<?> set && set.comparator() != null)) {
            throw staysHome("a " + collection.getClass().getName() + " with its own way to compare keys");
        }
    }

    private void writeClass(Class<?> type, Slot slot) throws IOException, ReflectiveOperationException {
        if (!slot.permits(type)) {
            throw staysHome("a " + type.getName() + " that is declared only as " + slot);
        }
        write(type, new Slot(Class.class));
    }

    private Portable.@Nullable StandIn standIn(Object value) {
        Derivation derivation = value instanceof Step step ? derivations.get(step) : null;
        if (derivation == null) {
            return StandIns.of(value);
        }
        trial = trial == null ? new DataWriter(null, Map.of()) : trial;
        if (trial.obstacle(value).isEmpty()) {
            return StandIns.of(value);
        }
        if (!derivation.recipe().madeFrom().isEmpty() && !(derivation.recipe() instanceof Portable)) {
            throw new PipelineException("it is made from a file, which only the submitting process reads");
        }
        return derivation;
    }

    private void object(Object value, Slot slot) throws IOException, ReflectiveOperationException {
        for (RecordComponent component : beginObject(value.getClass(), slot)) {
            Method accessor = component.getAccessor();
            accessor.setAccessible(true);
            write(accessor.invoke(value), new Slot(component.getGenericType()));
        }
    }

    private RecordComponent[] beginObject(Class<?> type, Slot slot) throws IOException, ReflectiveOperationException {
        requireShared(type);
        if (!type.isRecord() && !isBare(type)) {
            throw staysHome("a " + type.getTypeName() + ", which is neither a record nor a class without fields");
        }
        RecordComponent[] components = Objects.requireNonNullElse(type.getRecordComponents(), new RecordComponent[0]);
        tag(Tag.OBJECT);
        writeClass(type, slot);
        out.writeInt(components.length);
        return components;
    }

    private static void requireShared(Class<?> type) {
        if (type.isHidden() || type.isAnonymousClass()) {
            throw staysHome("a lambda or an anonymous class");
        }
        CodeSource source = type.getProtectionDomain().getCodeSource();
        // A class from a class data archive that has been moved has no location, though it is on the class path.
        ClassLoader loader = type.getClassLoader();
        if (loader != null
                && !loader.equals(ClassLoader.getSystemClassLoader())
                && (source == null || source.getLocation() == null)) {
            throw staysHome("the class " + type.getName() + ", which is on no class path");
        }
    }

    private static PipelineException staysHome(String what) {
        return new PipelineException("it stays in the submitting process, as it holds " + what);
    }

    static boolean isBare(Class<?> type) {
        return type.getClassLoader() != null
                && Stream.of(type.getDeclaredConstructors()).anyMatch(maker -> maker.getParameterCount() == 0)
                && hasNoFields(type);
    }

    private static boolean hasNoFields(@Nullable Class<?> type) {
        return type == null
                || (Stream.of(type.getDeclaredFields()).allMatch(field -> Modifier.isStatic(field.getModifiers()))
                        && hasNoFields(type.getSuperclass()));
    }

    private void items(Tag tag, Collection<?> items, Slot slot) throws IOException, ReflectiveOperationException {
        tag(tag).writeInt(items.size());
        for (Object item : items) {
            item(item, slot.argument(0));
        }
    }

    private void entries(Map<?, ?> map, Slot slot) throws IOException, ReflectiveOperationException {
        tag(Tag.MAP).writeInt(map.size());
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            item(entry.getKey(), slot.argument(0));
            item(entry.getValue(), slot.argument(1));
        }
    }

    private void item(@Nullable Object item, Slot slot) throws IOException, ReflectiveOperationException {
        if (item == null) {
            throw staysHome("a collection with a null in it");
        }
        write(item, slot);
    }

    private void text(Tag tag, String text) throws IOException {
        bytes(tag, MemorySegment.ofArray(text.getBytes(UTF_8)));
    }

    private void bytes(Tag tag, MemorySegment memory) throws IOException {
        if (memory.byteSize() > PlainData.MOST_BYTES - out.size()) {
            throw new PipelineException(
                    "the steps for one worker may take at most 2 GiB, with their constants and models");
        }
        tag(tag).writeInt((int) memory.byteSize());
        for (long at = 0; at < memory.byteSize() && !isTrial; at += SLICE_BYTES) {
            out.write(memory.asSlice(at, Math.min(SLICE_BYTES, memory.byteSize() - at))
                    .toArray(JAVA_BYTE));
        }
    }

    private DataOutputStream tag(Tag tag) throws IOException {
        out.writeByte(Tag.ALL.indexOf(tag));
        return out;
    }
}
