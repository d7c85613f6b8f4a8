package bank;

public aspect Audit {
    private int calls;
    static long largest;

    pointcut banking(): within(Account) || within(Rated);

    after() returning(long result): banking() && (execution(long *(..)) || get(long *)) {
        largest = Math.max(largest, result);
    }

    after() throwing(IllegalStateException refusal): banking() && call(* withdraw(..)) {
        calls = refusal.getMessage().length();
    }

    before(Account account, int amount): execution(* deposit(..)) && this(account) && args(amount) {
        if (amount > account.fee) {
            calls++;
        }
    }

    long around(int amount): execution(long deposit(int)) && args(amount) {
        int seen = calls;
        if (amount > 8) {
            seen = 0;
        }
        long result = proceed(amount);
        calls = seen + 1;
        return result + calls - calls;
    }

    Object around(): banking() && (execution(* drain(..)) || execution(* limit(..)) || execution(* deposit(..))
            || call(* covers(..)) || set(int fee) || get(int fee) || execution(* close()) || execution(* rate(..))
            || execution(new(String, long))) {
        Object result = proceed();
        return result;
    }

    before(int step): call(* limit(..)) && args(step, *) && if(step > 5) && cflow(execution(* drain(..))) {
        calls += step;
    }

    void around(int amount): execution(* withdraw(..)) && args(amount) && if(amount > 3) {
        proceed(amount);
    }

    before(): banking() && (handler(*) || staticinitialization(*) || initialization(new(..)) || preinitialization(new(..))) {
        calls++;
    }

    after(): banking() && (execution(* *(..)) || execution(new(..)) || call(* limit(..))) {
        calls += thisJoinPoint.getArgs().length;
    }
}
