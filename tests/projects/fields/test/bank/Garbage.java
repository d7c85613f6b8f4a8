package bank;

import java.lang.ref.WeakReference;

/** Drops an object and an argument that measured code has seen, and then more objects than the heap can hold. */
public class Garbage {
    private static volatile Account latest;

    public static void main(String[] arguments) {
        Account account = new Account();
        WeakReference<Object> document = new WeakReference<>(account.attach(new Object()));
        WeakReference<Object> holder = new WeakReference<>(account);
        account = null;
        System.gc();
        System.out.println("collected: " + (holder.get() == null) + " " + (document.get() == null));

        long sum = 0;
        for (int i = 0; i < 2_000_000; i++) {
            latest = new Account();
            latest.deposit(1);
            sum += latest.balance();
        }
        System.out.println("sum: " + sum);
    }
}
