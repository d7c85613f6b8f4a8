package java.lang;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;

/** Values as text: as the Java expressions that ducat reads back, and in short for people. */
public final class DucatLiterals {
    private static final int MAX_LENGTH = 1000;
    private static final int MAX_DEPTH = 3;
    private static final int SHOWN_LENGTH = 40;

    /** Those that a copy constructor makes again. */
    private static final String COPIED = " ArrayList LinkedList ArrayDeque HashSet LinkedHashSet TreeSet ";

    private DucatLiterals() {}

    /** An expression that gives an equal value, or null if there is none. Classes have their binary names. */
    public static String of(Object value) {
        return expression(value, 0);
    }

    private static String expression(Object value, int depth) {
        if (value == null || value instanceof Boolean || value instanceof Integer) {
            return String.valueOf(value);
        }
        Class<?> type = value.getClass();
        if (value instanceof Long) {
            return value + "L";
        } else if (value instanceof Short || value instanceof Byte) {
            return (value instanceof Short ? "(short) " : "(byte) ") + value;
        } else if (value instanceof Double || value instanceof Float) {
            return real((Number) value);
        } else if (value instanceof Character) {
            return quoted(value.toString(), '\'');
        } else if (value instanceof String) {
            return quoted((String) value, '"');
        } else if (value instanceof Enum) {
            return ((Enum<?>) value).getDeclaringClass().getName() + "." + ((Enum<?>) value).name();
        } else if (value instanceof Class) {
            return ((Class<?>) value).getTypeName() + ".class";
        } else if (type == StringBuilder.class || type == BigDecimal.class || type == BigInteger.class) {
            return around("new " + type.getName() + "(", quoted(value.toString(), '"'), ")");
        }
        return depth == MAX_DEPTH ? null : type.isArray() ? array(value, depth) : collection(value, depth);
    }

    private static String around(String before, String text, String after) {
        return text == null ? null : before + text + after;
    }

    private static String real(Number value) {
        double number = value.doubleValue();
        String name = Double.isNaN(number) ? "NaN" : number > 0 ? "POSITIVE_INFINITY" : "NEGATIVE_INFINITY";
        return Double.isFinite(number) ? value + (value instanceof Float ? "f" : "") : value.getClass().getName() + "." + name;
    }

    private static String quoted(String text, char quote) {
        if (text.length() > MAX_LENGTH) {
            return null;
        }
        StringBuilder out = new StringBuilder().append(quote);
        for (char letter : text.toCharArray()) {
            int escape = ("\n\r\t\\" + quote).indexOf(letter);
            if (escape >= 0) {
                out.append('\\').append(("nrt\\" + quote).charAt(escape));
            } else if (letter < ' ' || letter > '~') {
                out.append("\\u").append(Integer.toHexString(0x10000 | letter).substring(1));
            } else {
                out.append(letter);
            }
        }
        return out.append(quote).toString();
    }

    private static String array(Object array, int depth) {
        StringBuilder out = new StringBuilder();
        for (int at = 0; at < Array.getLength(array); at++) {
            String element = expression(Array.get(array, at), depth + 1);
            if (element == null || out.length() > MAX_LENGTH) {
                return null;
            }
            out.append(at == 0 ? "" : ", ").append(element);
        }
        return "new " + array.getClass().getTypeName() + " {" + out + "}";
    }

    private static String collection(Object value, int depth) {
        String name = value.getClass().getName();
        boolean isView = name.equals("java.util.Arrays$ArrayList");
        boolean isCopied = name.startsWith("java.util.") && COPIED.contains(" " + value.getClass().getSimpleName() + " ");
        if (value.getClass() == java.util.HashMap.class && ((Map<?, ?>) value).isEmpty()) {
            return "new java.util.HashMap()";
        } else if (!isCopied || value instanceof SortedSet && ((SortedSet<?>) value).comparator() != null) {
            return null;
        }
        Collection<?> items = (Collection<?>) value;
        String list = items.size() > MAX_LENGTH ? null : around("java.util.Arrays.asList(", array(items.toArray(), depth), ")");
        return isView ? list : around("new " + name + "(", list, ")");
    }

    /**
     * What each of an object's fields holds, by its name. All of it is true, but it may not be the whole truth.
     *
     * <p>Each list has that summary, another with only the value's class, and then each text that the first gives away.
     */
    public static Map<String, List<String>> fields(Object object, Set<String> leftOut) {
        DucatStateModel model = DucatStateModel.of(object);
        Map<String, List<String>> fields = new LinkedHashMap<>();
        for (int at = 0; at < model.fields.length; at++) {
            if (!model.fields[at].isSynthetic() && (model.names[at] == null || !leftOut.contains(model.names[at]))) {
                Object value = DucatStateModel.read(model.fields[at], object);
                List<Object> shown = new ArrayList<>();
                List<String> answer = new ArrayList<>();
                answer.add(summary(value, 0, shown));
                answer.add(value == null ? "null" : "<" + nameOfClass(value) + ">");
                answer.addAll(value instanceof Byte ? new ArrayList<String>() : textsAmong(shown));
                fields.put(model.fields[at].getName(), answer);
            }
        }
        return fields;
    }

    /** Characters and bytes make one text together. */
    private static List<String> textsAmong(List<Object> values) {
        List<String> texts = new ArrayList<>();
        StringBuilder letters = new StringBuilder();
        for (Object value : values) {
            if (value instanceof Character || value instanceof Byte) {
                letters.append(value instanceof Byte ? (char) ((Byte) value & 0xFF) : (char) (Character) value);
            } else if (value != null && DucatStateModel.isText(value)) {
                texts.add(DucatStateModel.text(value));
            }
        }
        texts.add(letters.toString());
        return texts;
    }

    private static String nameOfClass(Object value) {
        return value.getClass().getTypeName().replaceAll("\\$\\$Lambda.*", " lambda").replaceAll(".*\\.", "");
    }

    /** It adds the values that it writes out to {@code shown}. */
    private static String summary(Object value, int depth, List<Object> shown) {
        int kind = value == null ? DucatStateModel.VALUE : DucatStateModel.of(value).kind;
        if (kind == DucatStateModel.VALUE) {
            boolean isText = value instanceof CharSequence || value instanceof Character;
            String text = value == null ? "null" : DucatStateModel.text(value);
            if (text.length() <= SHOWN_LENGTH) {
                shown.add(value);
                return isText ? quoted(text, value instanceof Character ? '\'' : '"') : text;
            }
        }
        String name = nameOfClass(value);
        if (kind < DucatStateModel.ARRAY || kind == DucatStateModel.FIELDS) {
            return "<" + name + ">";
        }
        Collection<?> items = value instanceof Map ? ((Map<?, ?>) value).entrySet() : kind == DucatStateModel.ARRAY ? null : (Collection<?>) value;
        int size = items == null ? Array.getLength(value) : items.size();
        List<Object> inList = new ArrayList<>();
        String listed = depth > 0 || size > SHOWN_LENGTH ? null : listed(value, items == null ? null : items.toArray(), size, inList);
        if (listed == null || listed.length() > SHOWN_LENGTH) {
            return "<" + name + " of " + size + ">";
        }
        shown.addAll(inList);
        return listed;
    }

    private static String listed(Object value, Object[] items, int size, List<Object> shown) {
        List<String> parts = new ArrayList<>();
        for (int at = 0; at < size; at++) {
            Object item = Array.get(items == null ? value : items, at);
            Map.Entry<?, ?> entry = value instanceof Map ? (Map.Entry<?, ?>) item : null;
            parts.add(entry == null ? summary(item, 1, shown) : summary(entry.getKey(), 1, shown) + "=" + summary(entry.getValue(), 1, shown));
        }
        if (DucatStateModel.of(value).kind == DucatStateModel.UNORDERED) {
            parts.sort(null);
        }
        return value instanceof Map ? "{" + String.join(", ", parts) + "}" : parts.toString();
    }
}
