package bank;

import static org.junit.Assert.assertEquals;

import org.junit.FixMethodOrder;
import org.junit.Test;
import org.junit.runners.MethodSorters;

@FixMethodOrder(MethodSorters.NAME_ASCENDING)
public class AccountTest {
    private static final Account SHARED = new Account();

    @Test
    public void deposits() {
        Account account = new Account();
        account.deposit(2);
        assertEquals(2, account.balance());
    }

    @Test
    public void depositsAgain() {
        deposits();
    }

    @Test
    public void onlyResets() {
        SHARED.reset();
    }

    @Test
    public void readsWhatAnEarlierTestWrote() {
        assertEquals(0, SHARED.balance());
    }
}
