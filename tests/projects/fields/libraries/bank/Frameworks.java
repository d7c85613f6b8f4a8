package bank;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.commons.lang3.builder.EqualsBuilder;
import org.apache.commons.lang3.builder.HashCodeBuilder;
import org.apache.commons.lang3.builder.ToStringBuilder;
import org.apache.commons.lang3.builder.ToStringStyle;
import org.mockito.Mockito;

/** Prints what libraries that live on reflection make of an account. Only the last read has a definition. */
public class Frameworks {
    public static void main(String[] arguments) throws Exception {
        Account emptied = new Account();
        emptied.reset();
        System.out.println("equal: " + EqualsBuilder.reflectionEquals(new Account(), emptied, true));
        System.out.println(HashCodeBuilder.reflectionHashCode(emptied, true));
        System.out.println(ToStringBuilder.reflectionToString(emptied, ToStringStyle.SHORT_PREFIX_STYLE, true));

        ObjectMapper mapper = new ObjectMapper().setVisibility(PropertyAccessor.FIELD, Visibility.ANY);
        String json = mapper.writeValueAsString(emptied);
        System.out.println(json + " " + mapper.readValue(json, Account.class).balance());

        Account mock = Mockito.mock(Account.class);
        Mockito.when(mock.balance()).thenReturn(7L);
        System.out.println("mock: " + mock.balance());
        System.out.println("real method: " + Mockito.mock(Account.class, Mockito.CALLS_REAL_METHODS).balance());

        Account spy = Mockito.spy(emptied);
        System.out.println("spy: " + spy.balance());
        spy.deposit(3);
        System.out.println("spy: " + spy.balance() + " " + Mockito.mockingDetails(spy).getInvocations().size());
    }
}
