package zoo;

import java.util.ServiceLoader;

final class Reflection {
    static Animal pet = new Dog();

    static void run() throws Exception {
        ((Animal) Class.forName("zoo.Fox").getDeclaredConstructor().newInstance()).speak(); // meets Fox
        Reflection.class.getDeclaredMethod("greet", Animal.class).invoke(null, new Cat());
        ((Animal) Reflection.class.getDeclaredField("pet").get(null)).speak(); // meets Dog
        for (Breeder breeder : ServiceLoader.load(Breeder.class)) {
            breeder.breed().speak(); // meets Cat
        }
    }

    static void greet(Animal animal) {
        animal.speak(); // meets Cat
    }

    public interface Breeder {
        Animal breed();
    }

    public static final class Cattery implements Breeder {
        @Override
        public Animal breed() {
            return new Cat();
        }
    }

    public static final class Kennel implements Breeder {
        @Override
        public Animal breed() {
            return new Dog();
        }
    }
}
