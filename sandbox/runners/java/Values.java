package runner;

import java.io.File;
import java.lang.reflect.*;
import java.math.*;
import java.nio.file.Path;
import java.time.*;
import java.util.*;
import java.util.stream.*;
import org.opentest4j.AssertionFailedError;

/** Writes values as JSON, in the forms that `Observation` describes. */
final class Values {
    private static final int DEEPEST = 1000, LONGEST = 1_000_000;
    private final StringBuilder json = new StringBuilder();
    private final List<Object> path = new ArrayList<>();
    private final boolean drains;

    private Values(boolean drains) { this.drains = drains; }

    /** Only a result may be used up by looking at it. */
    static String json(Object value, boolean drains) {
        var values = new Values(drains);
        values.put(value);
        return values.json.toString();
    }

    static String shown(Object value) {
        if (value instanceof String text) return '"' + text + '"';
        try {
            String text = Arrays.deepToString(new Object[] {value});
            return text.substring(1, text.length() - 1).replaceAll("@[0-9a-f]{5,8}\\b", "");
        } catch (RuntimeException | StackOverflowError broken) {
            return value.getClass().getName();
        }
    }

    static String thrown(Throwable thrown) {
        while (thrown instanceof ExceptionInInitializerError && thrown.getCause() != null)
            thrown = thrown.getCause();
        var frames = new ArrayList<Object>();
        for (var frame : thrown.getStackTrace())
            frames.add(Arrays.asList(
                frame.getFileName(), frame.getLineNumber(), frame.getClassName(), frame.getMethodName()));
        var sides = new ArrayList<String>();
        if (thrown instanceof AssertionFailedError it && it.isActualDefined() && it.isExpectedDefined())
            for (var side : List.of(it.getActual(), it.getExpected())) sides.add(shown(side.getEphemeralValue()));
        var name = thrown instanceof AssertionError ? null : thrown.getClass().getName();
        return json(Arrays.asList(name, thrown.getMessage(), frames, sides), false);
    }

    static String text(String text) {
        var json = new StringBuilder("\"");
        for (char it : text.toCharArray()) {
            if (it >= ' ' && it < 127 && it != '"' && it != '\\') json.append(it);
            else json.append("\\u").append(Integer.toHexString(0x10000 | it), 1, 5);
        }
        return json.append('"').toString();
    }

    private void put(Object value) {
        if (value == null || value instanceof Boolean || value instanceof BigInteger) json.append(value);
        else if (value instanceof CharSequence || value instanceof Character) json.append(text(value.toString()));
        else if (value instanceof BigDecimal number) tagged("decimal", number.toPlainString());
        else if (value instanceof Number number && isStandard(value.getClass())) number(number);
        else if (value instanceof Enum<?> member) tagged("enum", member.name());
        else if (value instanceof Optional<?> optional) put(optional.orElse(null));
        else if (value instanceof OptionalInt it) put(it.isPresent() ? it.getAsInt() : null);
        else if (value instanceof OptionalLong it) put(it.isPresent() ? it.getAsLong() : null);
        else if (value instanceof OptionalDouble it) put(it.isPresent() ? it.getAsDouble() : null);
        else if (value instanceof LocalDate) tagged("date", value.toString());
        else if (value instanceof Path || value instanceof File) tagged("path", value.toString());
        else if (value instanceof UUID) tagged("uuid", value.toString());
        else if (value.getClass().getPackageName().equals("java.time")) tagged("object", value.toString());
        else nested(value);
    }

    private void number(Number number) {
        double real = number.doubleValue();
        if (Double.isFinite(real)) json.append(number);
        else tagged("float", Double.isNaN(real) ? "nan" : real > 0 ? "inf" : "-inf");
    }

    private void nested(Object value) {
        for (int at = 0; at < path.size(); at++) {
            if (path.get(at) == value) {
                tagged("object", "cycle of " + (path.size() - at));
                return;
            }
        }
        path.add(value);
        if (path.size() > DEEPEST) tagged("opaque", "too deep");
        else if (value instanceof Map<?, ?> map) tagged("map", new ArrayList<>(map.entrySet()));
        else if (value instanceof Set<?> set) tagged("set", new ArrayList<>(set));
        else if (value instanceof Map.Entry<?, ?> entry) put(Arrays.asList(entry.getKey(), entry.getValue()));
        else if (value instanceof PriorityQueue<?> queue) items(inOrder(queue));
        else if (value instanceof Collection<?> collection) items(collection.iterator());
        else if (value instanceof Iterator<?> iterator && drains) items(iterator);
        else if (value instanceof BaseStream<?, ?> stream && drains) items(stream.iterator());
        else if (value.getClass().isArray())
            items(IntStream.range(0, Array.getLength(value)).mapToObj(at -> Array.get(value, at)).iterator());
        else fields(value);
        path.remove(path.size() - 1);
    }

    private static <T> Iterator<T> inOrder(PriorityQueue<T> queue) {
        var items = new ArrayList<>(queue);
        items.sort(queue.comparator());
        return items.iterator();
    }

    private void items(Iterator<?> items) {
        json.append('[');
        for (int count = 0; items.hasNext(); count++) {
            if (count > 0) json.append(',');
            if (count == LONGEST) {
                tagged("opaque", "too long");
                break;
            }
            put(items.next());
        }
        json.append(']');
    }

    /** What is private may differ between two right programs, so then only the class's own text counts. */
    private void fields(Object value) {
        var fields = new TreeMap<String, Object>();
        Class<?> kind = value.getClass();
        try {
            for (Class<?> owner = kind; !isStandard(owner) && !kind.isSynthetic(); owner = owner.getSuperclass()) {
                for (Field field : owner.getDeclaredFields()) {
                    boolean hidden = Modifier.isPrivate(field.getModifiers()) && !kind.isRecord();
                    if (hidden || Modifier.isStatic(field.getModifiers()) || field.isSynthetic()) continue;
                    field.setAccessible(true);
                    fields.putIfAbsent(field.getName(), field.get(value));
                }
            }
            if (fields.isEmpty()) {
                if (isStandard(kind.getMethod("toString").getDeclaringClass()))
                    tagged("opaque", kind.getName().split("\\$\\$")[0]);
                else tagged("object", value.toString());
                return;
            }
        } catch (ReflectiveOperationException impossible) {
            throw new IllegalStateException(impossible);
        }
        json.append("{\"object\":{");
        fields.forEach((name, held) -> {
            json.append(name.equals(fields.firstKey()) ? "" : ",").append(text(name)).append(':');
            put(held);
        });
        json.append("}}");
    }

    private static boolean isStandard(Class<?> kind) { return kind.getModule().isNamed(); }

    private void tagged(String tag, Object value) {
        json.append("{\"").append(tag).append("\":");
        put(value);
        json.append('}');
    }
}
