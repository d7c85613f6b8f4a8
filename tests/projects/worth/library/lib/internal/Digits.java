package lib.internal;

public final class Digits {
    public static int last(int number) {
        return number < 0 ? -number % 10 : number % 10; //> unreachable: nothing in the project calls it
    }
}
