package support;

import runtime.Input;

/** The types that generated Java matches on. */
public final class Support {
    public sealed interface Item {}

    public record Letter(int weight) implements Item {}

    public record Tube(int length) implements Item {}

    public record Box(Item inside) implements Item {}

    private Support() {}

    public static Item item() {
        return switch (Input.roll()) {
            case 0, 1 -> new Letter(Input.roll());
            case 2, 3 -> new Tube(Input.roll());
            default -> new Box(item());
        };
    }
}
