package zoo;

import java.lang.ref.WeakReference;
import java.util.AbstractList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;

final class Containers {
    static void run() {
        apart();
        copies();
        views();
        arrays();
        keys();
        own();
    }

    static void apart() {
        List<Animal> cats = new ArrayList<>();
        List<Animal> dogs = new ArrayList<>();
        cats.add(new Cat());
        dogs.add(new Dog());
        cats.get(0).speak(); // meets Cat
        for (Animal dog : dogs) {
            dog.speak(); // meets Dog
        }
        Map<Animal, Animal> prey = new HashMap<>();
        Map<Animal, Animal> rivals = new HashMap<>();
        Animal fox = new Fox();
        prey.put(fox, new Cat());
        rivals.put(fox, new Dog());
        prey.get(fox).speak(); // meets Cat
        rivals.values().iterator().next().speak(); // meets Dog
        for (Map.Entry<Animal, Animal> entry : prey.entrySet()) {
            entry.getKey().speak(); // meets Fox
            entry.getValue().speak(); // meets Cat
        }
        prey.getOrDefault(fox, new Dog()).hashCode();
        prey.get(fox).speak(); // meets Cat
        Optional.<Animal>of(new Cat()).get().speak(); // meets Cat
        new AtomicReference<Animal>(new Dog()).get().speak(); // meets Dog
        new WeakReference<>(fox).get().speak(); // meets Fox
        fox.speak(); // meets Fox
        Map<Size, Animal> bySize = new EnumMap<>(Size.class);
        bySize.put(Size.SMALL, new Cat());
        bySize.get(Size.SMALL).speak(); // meets Cat
        Properties properties = new Properties();
        properties.put("pet", new Dog());
        ((Animal) properties.get("pet")).speak(); // meets Dog
    }

    static void copies() {
        List<Animal> cats = Arrays.asList(new Cat(), new Cat());
        Deque<Animal> both = new ArrayDeque<>(cats);
        both.addAll(Collections.singleton(new Dog()));
        while (!both.isEmpty()) {
            both.pop().speak(); // meets Cat Dog
        }
        Collections.unmodifiableList(cats).get(0).speak(); // meets Cat
        cats.toArray(new Animal[0])[0].speak(); // meets Cat
        ((Animal) cats.toArray()[0]).speak(); // meets Cat
    }

    static void views() {
        List<Animal> animals = new ArrayList<>();
        animals.subList(0, 0).add(new Fox());
        animals.get(0).speak(); // meets Fox
        Map<String, Animal> pets = new HashMap<>();
        pets.put("pet", null);
        pets.entrySet().iterator().next().setValue(new Dog());
        pets.get("pet").speak(); // meets Dog
        Map<String, List<Animal>> groups = new HashMap<>();
        groups.computeIfAbsent("cats", name -> new ArrayList<>()).add(new Cat());
        groups.get("cats").get(0).speak(); // meets Cat
    }

    static void arrays() {
        Animal[] cats = {new Cat()};
        Animal[] copy = new Animal[1];
        System.arraycopy(cats, 0, copy, 0, 1);
        copy[0].speak(); // meets Cat
        Animal[][] grid = new Animal[1][1];
        Arrays.fill(grid[0], new Dog());
        grid[0][0].speak(); // meets Dog
        Arrays.copyOf(cats, 2)[0].speak(); // meets Cat
        Animal[] litter = new Animal[1];
        Arrays.setAll(litter, index -> new Fox());
        litter[0].speak(); // meets Fox
        Animal[][] pens = (Animal[][]) java.lang.reflect.Array.newInstance(Animal.class, 1, 1);
        pens[0][0] = new Dog();
        pens[0][0].speak(); // meets Dog
        grid[0].clone()[0].speak(); // meets Dog
    }

    static void keys() {
        Set<Tag> hashed = new HashSet<>();
        hashed.add(new Tag(new Cat()));
        Set<Rank> sorted = new TreeSet<>();
        sorted.add(new Rank(new Dog()));
        Collections.sort(Arrays.asList(new Score(new Fox()), new Score(new Fox())));
    }

    static void own() {
        new ArrayList<>(new Litter()).get(0).speak(); // meets Fox
        for (Animal cub : new Litter()) {
            cub.speak(); // meets Fox
        }
        Cage<Animal> one = new Cage<>();
        Cage<Animal> other = new Cage<>();
        one.put(new Cat());
        other.put(new Dog());
        one.take().speak(); // meets Cat; andersen also Dog
    }

    enum Size {
        SMALL
    }

    static final class Tag {
        final Animal bearer;

        Tag(Animal bearer) {
            this.bearer = bearer;
        }

        @Override
        public int hashCode() {
            bearer.speak(); // meets Cat
            return 0;
        }

        @Override
        public boolean equals(Object other) {
            return this == other;
        }
    }

    static final class Rank implements Comparable<Rank> {
        final Animal holder;

        Rank(Animal holder) {
            this.holder = holder;
        }

        @Override
        public int compareTo(Rank other) {
            other.holder.speak(); // meets Dog
            return 0;
        }
    }

    static final class Score implements Comparable<Score> {
        final Animal holder;

        Score(Animal holder) {
            this.holder = holder;
        }

        @Override
        public int compareTo(Score other) {
            other.holder.speak(); // meets Fox
            return 0;
        }
    }

    static final class Litter extends AbstractList<Animal> {
        @Override
        public Animal get(int index) {
            return new Fox();
        }

        @Override
        public int size() {
            return 1;
        }
    }

    static final class Cage<T> {
        private final List<T> inside = new ArrayList<>();

        void put(T animal) {
            inside.add(animal);
        }

        T take() {
            return inside.get(0);
        }
    }
}
