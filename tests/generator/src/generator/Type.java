package generator;

/** The types of generated variables. */
enum Type {
    INT("int", "i", "level"),
    LONG("long", "l", "(long) level"),
    DOUBLE("double", "d", "(double) level"),
    BOOLEAN("boolean", "b", "(level > 2)"),
    STRING("String", "s", "word(level)"),
    ARRAY("int[]", "a", "table(level)"),
    OBJECT("Object", "o", "((Object) level)"),
    COLOR("Color", "c", "color(level)");

    final String keyword;
    final String namePrefix;

    /** Read where no variable of the type is in scope. It is never a constant. */
    final String standIn;

    Type(String keyword, String namePrefix, String standIn) {
        this.keyword = keyword;
        this.namePrefix = namePrefix;
        this.standIn = standIn;
    }
}
