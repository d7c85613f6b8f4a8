package pile;

/** Plates on top of each other. A comment with a number names its line for the tests. */
public class Pile {
    Plate upper;

    public Pile() {
        upper = null; //@ 1
    }

    public void put(Object dish) {
        if (upper == null) { //@ 3
            upper = new Plate(dish, null); //@ 4
        } else {
            upper = upper.cover(dish); //@ 6
        }
    }

    public Object take() {
        Object dish;
        if (isBare()) { //@ 9
            dish = new IllegalStateException("no plate is left");
        } else {
            dish = upper.served(); //@ 12
            upper = upper.lift(); //@ 13
        }
        return dish;
    }

    public boolean isBare() {
        return upper == null; //@ 16
    }

    public static void main(String[] arguments) {
        Pile pile = new Pile(); //@ 18
        for (int course = 0; course < 10; course++) { //@ 19
            pile.put("course " + course); //@ 20
        }
        while (!pile.isBare()) { //@ 21
            Object dish = pile.take(); //@ 22
            System.out.println(dish);
        }
    }

    static class Plate {
        Object dish;
        Plate below;

        Plate(Object dish, Plate below) {
            this.dish = dish; //@ 25
            this.below = below; //@ 26
        }

        Object served() {
            return dish; //@ 27
        }

        Plate cover(Object dish) {
            return new Plate(dish, this); //@ 29
        }

        Plate lift() {
            return below; //@ 33
        }
    }
}
