package zoo;

/**
 * Each comment "meets" lists the classes that the call of speak() on its line really meets. The object analysis must
 * find exactly those, and so must andersen, unless the comment says what more it finds.
 */
final class Zoo {
    private Zoo() {}

    public static void main(String[] arguments) throws Exception {
        Containers.run();
        Functions.run();
        Language.run();
        Threads.run();
        Reflection.run();
    }
}
