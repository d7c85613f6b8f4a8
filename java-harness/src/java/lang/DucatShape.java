package java.lang;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * A hash of an object graph's shape and values. Objects are numbered as a breadth-first walk meets them, so
 * addresses do not matter, and a test's JVM and the explorer give equal graphs the same hash.
 */
public final class DucatShape {
    /** The values that are read. The lowest bit of a hash says that there were more. */
    private static final int MAX_VALUES = 20_000;

    private final Set<String> leftOut;
    /** Whether this walk only serves to sort the key of a hash table. */
    private final boolean isOfKey;
    private final IdentityHashMap<Object, Integer> numbers = new IdentityHashMap<>();
    private final List<Object> objects = new ArrayList<>();
    /** For each object, the last field of the program's on the way to it. */
    private final List<String> holders = new ArrayList<>();
    /** If it is kept: the holder and the hash after each value. */
    private List<Object> steps;
    private String holder;
    private long hash;
    private boolean hasMetOpaque;
    int values;
    /** Whether it has met a value that a secret could be in. */
    boolean hasMetText;

    DucatShape(Set<String> leftOut, boolean isOfKey) {
        this.leftOut = leftOut;
        this.isOfKey = isOfKey;
    }

    /** The shape of a graph, which is never 0. {@code leftOut} has fields, as in {@code shop.Cart.id}. */
    public static long of(Object root, Set<String> leftOut) {
        return new DucatShape(leftOut, false).walk(root);
    }

    /** Whether all that can change in a graph shows in its shape. */
    public static boolean isWhole(Object root, Set<String> leftOut) {
        DucatShape shape = new DucatShape(leftOut, false);
        return (shape.walk(root) & 1) == 0 && !shape.hasMetOpaque && leftOut.isEmpty();
    }

    /** The field in which two graphs first differ, if there is one. */
    public static String difference(Object one, Object other, Set<String> leftOut) {
        List<Object> first = stepsOf(one, leftOut), second = stepsOf(other, leftOut);
        for (int at = 0; at < Math.min(first.size(), second.size()); at += 2) {
            if (!first.get(at + 1).equals(second.get(at + 1))) {
                return (String) first.get(at);
            }
        }
        return null;
    }

    private static List<Object> stepsOf(Object root, Set<String> leftOut) {
        DucatShape shape = new DucatShape(leftOut, false);
        shape.steps = new ArrayList<>();
        shape.walk(root);
        return shape.steps;
    }

    static long hash(String text) {
        long hash = text.length();
        for (int at = 0; at < text.length(); at++) {
            hash = mix(hash, text.charAt(at));
        }
        return hash;
    }

    private static long mix(long hash, long value) {
        long product = (hash ^ value) * 0x9E3779B97F4A7C15L + 1;
        return product ^ product >>> 29;
    }

    long walk(Object root) {
        refer(root);
        for (int next = 0; next < objects.size() && values < MAX_VALUES; next++) {
            holder = holders.get(next);
            open(objects.get(next));
        }
        return hash << 2 | 2 | (values < MAX_VALUES ? 0 : 1);
    }

    private void add(long value) {
        hash = mix(hash, value);
        values++;
        if (steps != null) {
            steps.add(holder);
            steps.add(hash);
        }
    }

    private void refer(Object object) {
        if (object == null) {
            add(0);
            return;
        }
        DucatStateModel model = DucatStateModel.of(object);
        add(model.nameHash);
        if (object instanceof Integer) {
            add((Integer) object);
        } else if (model.kind == DucatStateModel.VALUE) {
            String text = DucatStateModel.text(object);
            hasMetText |= DucatStateModel.isText(object) && !text.isEmpty();
            add(hash(text));
        } else if (model.kind == DucatStateModel.OPAQUE) {
            hasMetOpaque = true;
        } else {
            Integer number = numbers.putIfAbsent(object, objects.size());
            add(number == null ? objects.size() : number);
            if (number == null) {
                objects.add(object);
                holders.add(holder);
            }
        }
    }

    private void open(Object object) {
        DucatStateModel model = DucatStateModel.of(object);
        if (model.kind == DucatStateModel.ARRAY) {
            openArray(object);
        } else if (model.kind != DucatStateModel.FIELDS) {
            openCollection(object, model.kind == DucatStateModel.ORDERED);
        }
        String outer = holder;
        for (int at = 0; at < model.fields.length; at++) {
            holder = model.names[at] == null ? outer : model.names[at];
            if (model.names[at] == null || !leftOut.contains(holder)) {
                refer(DucatStateModel.read(model.fields[at], object));
            }
        }
    }

    private void openArray(Object array) {
        int length = Array.getLength(array);
        add(length);
        for (int at = 0; at < length && values < MAX_VALUES; at++) {
            if (array instanceof Object[]) {
                refer(((Object[]) array)[at]);
            } else if (array instanceof char[]) {
                hasMetText |= ((char[]) array)[at] != 0;
                add(((char[]) array)[at]);
            } else if (array instanceof byte[]) {
                hasMetText |= ((byte[]) array)[at] != 0;
                add(((byte[]) array)[at]);
            } else if (array instanceof int[]) {
                add(((int[]) array)[at]);
            } else if (array instanceof double[]) {
                add(Double.doubleToLongBits(((double[]) array)[at]));
            } else {
                refer(Array.get(array, at));
            }
        }
    }

    private void openCollection(Object object, boolean isOrdered) {
        boolean isMap = object instanceof Map;
        Collection<?> items = isMap ? ((Map<?, ?>) object).entrySet() : (Collection<?>) object;
        add(items.size());
        if (items.size() > MAX_VALUES) {
            values = MAX_VALUES;
        } else if (isOrdered || !isOfKey) {
            for (Object item : isOrdered ? items : inOrderOfKeys(items, isMap)) {
                refer(isMap ? ((Map.Entry<?, ?>) item).getKey() : item);
                refer(isMap ? ((Map.Entry<?, ?>) item).getValue() : null);
            }
        }
    }

    /** A hash table's own order can depend on addresses. */
    private Collection<Object> inOrderOfKeys(Collection<?> items, boolean isMap) {
        TreeMap<Long, Object> sorted = new TreeMap<>();
        for (Object item : items) {
            DucatShape key = new DucatShape(leftOut, true);
            key.values = values;
            long place = key.walk(isMap ? ((Map.Entry<?, ?>) item).getKey() : item);
            values = key.values;
            while (sorted.containsKey(place)) {
                place++;
            }
            sorted.put(place, item);
            if (values >= MAX_VALUES) {
                break;
            }
        }
        return sorted.values();
    }
}
