package canteen;

import java.util.Scanner;

public class Menu {
    public static final String DISH = read();

    private static String read() {
        try (Scanner lines = new Scanner(Menu.class.getResourceAsStream("menu.txt"), "UTF-8")) {
            return lines.nextLine();
        }
    }
}
