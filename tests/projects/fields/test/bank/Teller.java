package bank;

/** Does what its arguments say to one account. */
public class Teller {
    public static void main(String[] steps) throws Exception {
        Account account = new Account();
        for (String step : steps) {
            if (step.equals("deposit")) {
                account.deposit(1);
            } else if (step.equals("reset")) {
                account.reset();
            } else if (step.equals("balance")) {
                System.out.println(account.balance());
            } else if (step.equals("die")) {
                new ProcessBuilder("sh", "-c", "kill -KILL $PPID; exec cat").start().waitFor();
            } else {
                throw new IllegalArgumentException(step);
            }
        }
    }
}
