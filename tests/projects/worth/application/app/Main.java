package app;

import org.springframework.boot.SpringBootApplication;
import org.springframework.web.Bean;

/** Stands for the tests, too. A comment with an arrow gives the best gap of its line: its group, and part of its reason. */
@SpringBootApplication
public class Main {
    @Bean
    public Integer threads(int cores) {
        return cores > 4 ? cores * 2 : cores; //> trivial: it sets a framework up
    }

    public static void main(String[] words) {
        Towns towns = new Towns();
        towns.list("Kent");
        towns.page(1);
        towns.first(1);
    }
}
