package bank;

import java.util.function.IntUnaryOperator;

public class Account implements Rated {
    static int opened = 1;

    private String owner;
    private long balance;
    int fee = 2;

    Account(String owner) {
        this(owner, 0);
    }

    Account(String owner, long balance) {
        this.owner = owner;
        if (balance > 0) {
            this.balance = balance;
        }
        opened++;
    }

    long deposit(int amount) {
        if (amount <= 0) {
            return balance;
        }
        balance += amount;
        return balance;
    }

    long deposit(long amount, boolean isFree) {
        long net = isFree ? amount : amount - fee;
        balance = balance + net;
        return net;
    }

    void withdraw(int amount) {
        if (!covers(amount + fee)) {
            throw new IllegalStateException(owner);
        }
        balance -= amount;
    }

    private boolean covers(long amount) {
        return amount <= balance;
    }

    int drain(Account other, int step) {
        int rounds = 0;
        try {
            while (other.balance > 0 && limit(step, rounds) > 0) {
                other.withdraw(step);
                deposit(step);
                rounds++;
            }
        } catch (IllegalStateException refusal) {
            rounds = -refusal.getMessage().length();
        } finally {
            fee = rounds;
        }
        return rounds + fee;
    }

    static int limit(int step, int rounds) {
        step -= rounds;
        return step + opened;
    }

    synchronized int charge(int[] amounts) {
        IntUnaryOperator withFee = amount -> amount + fee;
        int sum = 0;
        for (int amount : amounts) {
            sum += withFee.applyAsInt(amount);
        }
        return sum;
    }

    void close() {
    }

    class Statement {
        String print(String title) {
            return balance > 0 ? title + owner : title;
        }
    }

    public static void main(String[] arguments) {
        Account one = new Account("one");
        Account other = new Account("other", 25);
        System.out.println(one.deposit(5) + one.deposit(7L, false));
        System.out.println(one.drain(other, 10));
        System.out.println(one.charge(new int[] {1, 2}) + one.rate(3));
        System.out.println(one.new Statement().print("for "));
        one.close();
    }
}
