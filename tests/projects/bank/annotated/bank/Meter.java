package bank;

import org.aspectj.lang.JoinPoint;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.*;

@Aspect
public class Meter {
    private int ticks;

    @Pointcut("within(bank.Account)")
    void banking() {
    }

    @Pointcut("execution(* withdraw(..)) && args(amount) && if()")
    public static boolean large(int amount) {
        return amount > 5; //? amount@entry true, amount@entry false missed, branches 1/2
    }

    @Before("large(amount)")
    public void entering(int amount, JoinPoint point) {
        ticks += amount + point.getArgs().length; //? this.ticks@entry, amount@entry, point@entry
    }

    @AfterReturning(pointcut = "banking() && call(int limit(..))", returning = "result")
    public void returned(int result) {
        ticks += result; //? this.ticks@entry, result@entry
    }

    @Around("banking() && execution(* charge(..))")
    public Object timed(ProceedingJoinPoint point) throws Throwable {
        int before = ticks; //? [a], this.ticks@entry
        Object result = point.proceed(); //? [b], point@entry
        if (result != null) { //? result@b true, result@b false missed, branches 1/2
            ticks = before + 1; //? before@a
        }
        return result; //? result@b
    }

    @Around("banking() && call(* deposit(int)) && args(amount)")
    public Object passed(ProceedingJoinPoint point, int amount) throws Throwable {
        int same = amount; //? [c], amount@entry
        return point.proceed(new Object[] {same}); //? point@entry, same@c
    }
}
