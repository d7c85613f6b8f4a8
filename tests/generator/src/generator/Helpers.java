package generator;

/** The fixed members that generated code calls. Most take one line, to leave room for the random part. */
final class Helpers {
    private Helpers() {}

    static void write(Source out) {
        out.line("static int checksum;");
        out.line("static int note(int v) { checksum = checksum * 31 + v; return v; }");
        out.line("static int check(int v) { if (v % 3 == 0) throw new IllegalStateException(); return v; }");
        out.line("static int fingerprint(Throwable t) "
                + "{ return t.getClass().getName().hashCode() + t.getSuppressed().length; }");
        out.line("static String word(int v) "
                + "{ return v % 8 == 7 ? null : new String[] {\"Aa\", \"BB\", \"C\", \"\"}[v & 3]; }");
        out.line("static int[] table(int v) "
                + "{ return v % 8 == 7 ? null : Arrays.copyOf(new int[] {v, 2, -3, 0}, 4 - (v & 3)); }");
        out.line("static Color color(int v) { return v % 16 == 7 ? null : Color.values()[v & 3]; }");
        out.line("enum Color { RED, GREEN, BLUE, GREY }");
        out.open("static class Resource implements AutoCloseable");
        out.line("final int id;");
        out.line("Resource(int id) { this.id = id; }");
        out.line("public void close() { if (note(id) % 5 == 4) throw new UnsupportedOperationException(); }");
        out.close();
    }
}
