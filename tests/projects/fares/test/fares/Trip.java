package fares;

import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;

/** With an argument, it also has a child ride at night. */
public class Trip {
    public static void main(String[] arguments) throws Exception {
        spellings(true, false);
        spellings(false, true);
        if (arguments.length > 0) {
            spellings(true, true);
        }
        copies();
        guards();
        hazards();
        fields();
        for (Class<?> type : new Class<?>[] {Spellings.class, Hazards.class, Booking.class, Class.forName("fares.Copies$1")}) {
            System.out.println(Arrays.stream(type.getDeclaredMethods()).map(Object::toString).sorted().toList());
            System.out.println(Arrays.toString(type.getDeclaredFields()));
        }
    }

    static void spellings(boolean child, boolean night) {
        Spellings spellings = new Spellings();
        spellings.assigned(2, child, night);
        spellings.conditional(2, child, night);
        spellings.returned(2, child, night);
        spellings.passed(2, child, night);
        spellings.captured(2, child ? Optional.of(0) : Optional.empty(), night);
    }

    static void copies() {
        Copies.twoCalls(true, false);
        Copies.converted(true);
        Copies.overtaken(true);
        Copies.swapped(new String[5], 5);
        Copies.labels();
        Copies.noChoice(2);
        Copies.upAndDown(true);
        Copies.anonymous(true);
        Statements.stepped(true, false);
        Statements.parked(true);
        Statements.crossed(true, false);
        Copies.defaults(Map.of("stop", "Mill Lane"), null);

        String name = new String("Mill Lane");
        WeakReference<String> handedOver = new WeakReference<>(name);
        Copies.handOver(name);
        name = null;
        System.gc();
        System.out.println("kept alive: " + (handedOver.get() != null));
    }

    static void guards() {
        Guards.checked(-1);
        Guards.checked(1);
        Guards.unchecked(1);
        Guards.inCallee(true);
        Guards.converted(false);
        Guards.constants(true);
    }

    static void hazards() throws InterruptedException {
        Gate real = new Turnstile();
        Gate silent = proxy((method, arguments) -> method.equals("fee") ? 20 : null);
        Gate throwing = proxy((method, arguments) -> {
            throw new IllegalStateException();
        });
        Hazards.direct(real, true);

        Hazards.mocked(silent, true);
        real.charge(3);
        try {
            Hazards.mocked(throwing, false);
        } catch (IllegalStateException expected) {
            real.charge(4);
        }
        Hazards.caught(throwing, true, () -> real.charge(7));
        Hazards.caught(null, false, () -> real.charge(8));

        Hazards.proxied(around(real, number -> number), true);
        Hazards.proxied(around(real, number -> number + 1), false);

        real.fee(true);
        Hazards.mockedResult(silent);
        Hazards.proxiedResult(around(real, number -> number), true);
        Hazards.proxiedResult(around(real, number -> number + 1), false);

        Hazards.forwarded(new Barrier(real), true);
        Hazards.signed(new Hazards.Scale() {
            @Override
            double kilos(boolean heavy) {
                return -super.kilos(heavy);
            }
        }, true);

        Hazards.fromRecursion(3);

        Thread left = new Thread(() -> spin(true));
        left.start();
        spin(false);
        left.join();

        IntSupplier older = Hazards.later(true);
        Hazards.later(false);
        Thread runner = new Thread(older::getAsInt);
        runner.start();
        runner.join();
        IntSupplier olderTwin = Hazards.twins(true, 17);
        Hazards.twins(false, 0);
        olderTwin.getAsInt();
    }

    static void spin(boolean left) {
        for (int round = 0; round < 200_000; round++) {
            Hazards.inThreads(left);
        }
    }

    static void fields() throws ReflectiveOperationException {
        Booking printed = new Booking();
        Booking.book(printed, true);
        Booking.book(new Booking(), false);
        Booking.print(printed);

        printed.board(true);
        printed.deck = 2;
        printed.announce();
        printed.board(false);
        Field deck = Booking.class.getDeclaredField("deck");
        deck.setInt(printed, 1);
        printed.announce();
    }

    interface Answer {
        Object to(String method, Object[] arguments);
    }

    static Gate proxy(Answer answer) {
        Class<?>[] gate = {Gate.class};
        return (Gate) Proxy.newProxyInstance(Gate.class.getClassLoader(), gate, (self, method, arguments) -> answer.to(method.getName(), arguments));
    }

    /** It applies {@code change} to the argument of the one method, and to the result of the other. */
    static Gate around(Gate real, UnaryOperator<Integer> change) {
        return proxy((method, arguments) -> {
            if (method.equals("fee")) {
                return change.apply(real.fee((Boolean) arguments[0]));
            }
            real.charge(change.apply((Integer) arguments[0]));
            return null;
        });
    }
}
