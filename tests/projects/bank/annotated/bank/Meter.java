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
        return amount > 5;
    }

    @Before("large(amount)")
    public void entering(int amount, JoinPoint point) {
        ticks += amount + point.getArgs().length;
    }

    @AfterReturning(pointcut = "banking() && call(int limit(..))", returning = "result")
    public void returned(int result) {
        ticks += result;
    }

    @Around("banking() && execution(* charge(..))")
    public Object timed(ProceedingJoinPoint point) throws Throwable {
        int before = ticks;
        Object result = point.proceed();
        if (result != null) {
            ticks = before + 1;
        }
        return result;
    }

    @Around("banking() && call(* deposit(int)) && args(amount)")
    public Object passed(ProceedingJoinPoint point, int amount) throws Throwable {
        int same = amount;
        return point.proceed(new Object[] {same});
    }
}
