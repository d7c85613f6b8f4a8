package fx;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** Each method's comment has its effect, as `ducat effects` lists it. */
public class Samples {
    interface Shape { void grow(); double area(); }
    interface Listener { void heard(String news); }
    static final class Dot implements Shape { public void grow() {} public double area() { return 0; } }
    static final class Disc implements Shape { double radius; public void grow() { radius++; } public double area() { return radius; } }
    static class Plain { int peek() { return 0; } }
    static final class Counting extends Plain { int looks; @Override int peek() { return looks++; } }
    static final class Basket {
        final List<String> names = new ArrayList<>();
        final Samples owner;
        Basket(Samples owner) { this.owner = owner; }
        void name(String name) { names.add(name); }
        void bump() { owner.count++; }
    }

    private static int calls;
    private final List<String> names = new ArrayList<>();
    private final Map<String, List<String>> groups = new HashMap<>();
    private final AtomicInteger hits = new AtomicInteger();
    private final int[] cells = new int[4];
    private int count;
    private int digest;
    private boolean isStarted;
    private String title;
    private Samples next;

    int get() { return count; } //= reads
    void set(int value) { count = value; } //= changes
    Samples fluent(int value) { count = value; return this; } //= changes
    void increment() { count++; } //= reads, changes
    void throughHelper() { set(0); } //= changes
    void element() { cells[0] = 1; } //= reads, changes
    void staticOnly() { calls++; } //= reads
    int even(int depth) { return depth == 0 ? count : odd(depth - 1); } //= reads, changes
    int odd(int depth) { return depth == 0 ? count-- : even(depth - 1); } //= reads, changes
    int length() { return next == null ? 1 : 1 + next.length(); } //= reads
    void last() { Samples at = this; while (at.next != null) at = at.next; at.count = 0; } //= reads, changes

    int digest() { int known = digest; if (known == 0) digest = known = names.hashCode(); return known; } //= reads
    String title() { if (title == null) title = names.toString(); return title; } //= reads
    void titleOnce(String text) { if (title == null) title = text; } //= reads, changes
    boolean start() { if (!isStarted) isStarted = true; return isStarted; } //= reads, changes
    int countDown() { if (count == 0) return 0; return count = count - 1; } //= reads, changes

    void add(String name) { names.add(name); } //= reads, changes
    boolean has(String name) { return names.contains(name) || groups.keySet().contains(name); } //= reads
    void group(String name) { groups.get(name).add(name); } //= reads, changes
    int letters() { int sum = 0; for (String name : names) sum += name.length(); return sum; } //= reads
    void prune() { Iterator<String> it = names.iterator(); it.next(); it.remove(); } //= reads, changes
    List<String> sorted() { List<String> copy = new ArrayList<>(names); Collections.sort(copy); return copy; } //= reads
    void sort() { Collections.sort(names); } //= reads, changes
    long streamed() { return names.stream().filter(String::isEmpty).count(); } //= reads
    void lambda() { names.forEach(name -> count += name.length()); } //= reads, changes
    void hit() { hits.incrementAndGet(); } //= reads, changes
    int hits() { return hits.get(); } //= reads
    String text() { return new StringBuilder().append(names).append(this).toString(); } //= reads
    void ownBasket() { new Basket(this).name("a"); } //= reads
    void throughBasket() { new Basket(this).bump(); } //= reads, changes

    void copyTo(long unused, Samples other) { other.count = count; } //= reads, changes 2
    static void fill(int[] values) { Arrays.fill(values, 0); } //= changes 1
    static void copy(int[] from, int[] to) { System.arraycopy(from, 0, to, 0, 1); } //= changes 2
    static void append(StringBuilder text, Object value) { text.append(value); } //= changes 1
    static void chars(String text, char[] to) { text.getChars(0, 1, to, 0); } //= changes 2
    static void print(Writer out) { new PrintWriter(out).print(1); } //= changes 1
    static int read(Reader in, char[] to) throws IOException { return in.read(to); } //= changes 1, changes 2
    static void grow(Shape shape) { shape.grow(); } //= changes 1
    static double area(Shape shape) { return shape.area(); } //= -
    static int peek(Plain plain) { return plain.peek(); } //= changes 1
    static void tell(Listener listener) { listener.heard(""); } //= changes 1
}
