package generator.flows;

/** The types of the values. In each template, {@code #} stands for a value of the type. */
enum Kind {
    INT("int", "Integer", "roll()", "note(# + 1)", "# > 1", "0", "1", "2", "(-1)", "1000"),
    LONG("long", "Long", "(roll() * 3L)", "note((int) (# * 3))", "# == 0L", "0L", "3L", "5000000000L"),
    DOUBLE("double", "Double", "(roll() / 2.0)", "note((int) (# * 2))", "# < 1.0", "0.0", "0.5", "2.5"),
    BOXED("Integer", "Integer", "Integer.decode(\"\" + roll())", "note(# - 1)", "# == null", "((Integer) 2)", "((Integer) null)"),
    STRING("String", "String", "(\"s\" + roll())", "note(#.length())", "# != null", "\"\"", "\"a\"", "\"bc\"", "((String) null)");

    final String keyword;
    final String boxed;
    final String fresh;
    final String use;
    final String test;
    final String[] constants;

    Kind(String keyword, String boxed, String fresh, String use, String test, String... constants) {
        this.keyword = keyword;
        this.boxed = boxed;
        this.fresh = fresh;
        this.use = use;
        this.test = test;
        this.constants = constants;
    }

    boolean isPrimitive() {
        return !keyword.equals(boxed);
    }

    /** Each program has one field of each type. */
    String field() {
        return "last" + name();
    }
}
