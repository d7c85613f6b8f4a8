package rules;

public class Relatives {
    public static class Base {
        protected int size = 1; //? [base]
    }

    public static class Derived extends Base {
        public void grow() {
            size = 2; //? [grow]
        }

        public int size() {
            return size; //? this.size@base intra-class, this.size@grow intra-class missed
        }
    }

    public static class Point {
        private int x = 3; //? [point]

        public void move() {
            x = 4; //? [move]
        }

        public int of(Point other) {
            return other.x; //? other.x@point intra-class missed, other.x@move intra-class
        }
    }

    private int version = 5; //? [outer]

    public void change() {
        version = 6; //? [change]
    }

    public class View {
        public int version() {
            return version; //? Relatives.this.version@outer intra-class missed
            //? Relatives.this.version@change intra-class
        }
    }
}
