package canteen.beans;

import canteen.Prices;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.Configuration;

@Configuration
@ComponentScan
public class Counter {
    @Bean
    Integer price() {
        return Prices.tea(1);
    }
}
