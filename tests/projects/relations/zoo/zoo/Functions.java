package zoo;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

final class Functions {
    static void run() {
        lambdas();
        streams();
    }

    static void lambdas() {
        Animal captured = new Cat();
        Supplier<Animal> closure = () -> captured;
        Supplier<Animal> constructor = Dog::new;
        Supplier<Animal> factory = Functions::fox;
        closure.get().speak(); // meets Cat
        constructor.get().speak(); // meets Dog
        factory.get().speak(); // meets Fox
        Function<Animal, Animal> befriend = Functions::befriend;
        befriend.andThen(animal -> animal.friend).apply(new Cat()).speak(); // meets Dog
        Arrays.asList(new Fox()).forEach(fox -> {
            fox.speak(); // meets Fox
        });
        List<Animal> pair = new ArrayList<>(Arrays.asList(new Cat(), new Cat()));
        pair.sort(Comparator.comparing(animal -> {
            animal.speak(); // meets Cat
            return "";
        }));
        Optional.<Animal>empty().orElseGet(Dog::new).speak(); // meets Dog
    }

    static void streams() {
        List<Animal> dogs = Stream.<Animal>of(new Cat()).<Animal>map(cat -> new Dog()).collect(Collectors.toList());
        dogs.get(0).speak(); // meets Dog
        Map<String, List<Animal>> groups = Stream.<Animal>of(new Fox()).collect(Collectors.groupingBy(fox -> ""));
        groups.get("").get(0).speak(); // meets Fox
        Stream.of(dogs).flatMap(List::stream).sequential().findFirst().get().speak(); // meets Dog
        dogs.stream().toArray(Animal[]::new)[0].speak(); // meets Dog
    }

    static Animal fox() {
        return new Fox();
    }

    static Animal befriend(Animal animal) {
        animal.friend = new Dog();
        return animal;
    }
}
