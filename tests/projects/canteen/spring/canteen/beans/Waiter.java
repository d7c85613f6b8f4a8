package canteen.beans;

import org.springframework.stereotype.Component;

@Component
public class Waiter {
    public String greet() {
        return "hello";
    }

    public String thank() {
        return "thanks";
    }
}
