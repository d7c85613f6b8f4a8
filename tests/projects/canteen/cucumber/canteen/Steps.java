package canteen;

import io.cucumber.java.en.When;

public class Steps {
    @When("{word} orders tea")
    public void ordersTea(String guest) {
        Prices.tea(1);
    }
}
