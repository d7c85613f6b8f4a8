package shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
public class Stock {
    @Id long id;
    int count;

    public int take(int wanted) {
        int taken = 0;
        while (taken < wanted && count > 0) {
            count = count - 1;
            taken++;
        }
        return taken;
    }

    public void fill(String order) {
        int amount;
        try {
            amount = Integer.parseInt(order);
        } catch (NumberFormatException notANumber) {
            amount = new Supplier().usualAmount();
        }
        switch (amount) {
            case 0:
                return;
            case 1:
                amount = 2;
                break;
            default:
        }
        count = amount;
    }
}
