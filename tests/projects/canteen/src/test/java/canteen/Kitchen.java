package canteen;

/** Keeps its tray where only the JDK can see it, as a framework would. */
class Kitchen {
    static Tray tray() {
        return (Tray) System.getProperties().computeIfAbsent(Tray.class, key -> new Tray());
    }

    static int cups() {
        return 2;
    }
}
