package kiosk;

import org.springframework.boot.SpringApplication;
import org.springframework.context.annotation.Configuration;

/** Spring reads this class from the jar, and then subclasses it. */
@Configuration
public class Kiosk {
    int price(int count) {
        int rate = 10;
        if (count > 5) {
            rate = 8;
        }
        return count * rate;
    }

    public static void main(String[] arguments) {
        Kiosk kiosk = SpringApplication.run(Kiosk.class).getBean(Kiosk.class);
        System.out.println(kiosk.price(Integer.parseInt(arguments[0])) + " cents");
    }
}
