package bank;

public aspect Audit {
    private int calls;
    static long largest;

    pointcut banking(): within(Account) || within(Rated);

    after() returning(long result): banking() && (execution(long *(..)) || get(long *)) {
        largest = Math.max(largest, result); //? Audit.largest@entry, result@entry
    }

    after() throwing(IllegalStateException refusal): banking() && call(* withdraw(..)) {
        calls = refusal.getMessage().length(); //? refusal@entry
    }

    before(Account account, int amount): execution(* deposit(..)) && this(account) && args(amount) {
        if (amount > account.fee) { //? amount@entry true, amount@entry false missed, account@entry true, account@entry false missed, branches 1/2
            calls++; //? this.calls@entry
        }
    }

    long around(int amount): execution(long deposit(int)) && args(amount) {
        int seen = calls; //? [a], this.calls@entry
        if (amount > 8) { //? amount@entry both, branches 2/2
            seen = 0; //? [b]
        }
        if (amount > 100) { //? amount@entry true missed, amount@entry false, branches 1/2
            seen = -1; //? [c], not run
        }
        long result = proceed(amount); //? [d], amount@entry
        calls = seen + 1; //? [e], seen@a, seen@b, seen@c missed
        return result + 0 * calls; //? result@d, this.calls@e
    }

    Object around(): banking() && (execution(* drain(..)) || execution(* limit(..)) || execution(* deposit(..))
            || call(* covers(..)) || set(int fee) || get(int fee) || execution(* close()) || execution(* rate(..))
            || execution(new(String, long))) {
        Object result = proceed(); //? [f]
        return result; //? result@f
    }

    before(int step): call(* limit(..)) && args(step, *) && if(step > 5) && cflow(execution(* drain(..))) { //? step@entry true, step@entry false missed, branches 1/2
        calls += step; //? this.calls@entry, step@entry
    }

    void around(int amount): execution(* withdraw(..)) && args(amount) && if(amount > 3) { //? amount@entry true, amount@entry false missed, branches 1/2
        proceed(amount); //? amount@entry
    }

    before(): banking() && (handler(*) || staticinitialization(*) || initialization(new(..)) || preinitialization(new(..))) {
        calls++; //? this.calls@entry
    }

    after(): banking() && (execution(* *(..)) || execution(new(..)) || call(* limit(..))) {
        calls += thisJoinPoint.getArgs().length; //? this.calls@entry
    }
}
