package zoo;

final class Language {
    static void run() throws Exception {
        Animal reused = new Cat();
        reused.speak(); // meets Cat
        reused = new Dog();
        reused.speak(); // meets Dog
        same(new Cat()).speak(); // meets Cat; andersen also Fox
        same(new Fox());
        Mascot.CURRENT.speak(); // meets Fox
        Animal original = new Cat();
        original.friend = new Dog();
        original.twin().friend.speak(); // meets Dog
        exceptions();
        use("Here is " + new Sign(new Cat()));
        use(new Pair(new Label(new Dog())).toString());
    }

    static void use(String text) {}

    static Animal same(Animal animal) {
        return animal;
    }

    static void exceptions() {
        try {
            contain();
        } catch (Escape escape) {
            escape.animal.speak(); // meets Fox; andersen also Cat Dog
        }
        try {
            throw new IllegalStateException(new Escape(new Dog()));
        } catch (IllegalStateException wrapper) {
            use(wrapper.getMessage());
        }
    }

    static void contain() throws Escape {
        try {
            throw new Bite(new Cat());
        } catch (Bite bite) {
            bite.animal.speak(); // meets Cat; andersen also Dog Fox
        } finally {
            flee();
        }
    }

    static void flee() throws Escape {
        throw new Escape(new Fox());
    }

    static void neverCalled() {
        new Cat().speak(); // meets
    }

    static final class Mascot {
        static final Animal CURRENT = new Fox();
    }

    static class Escape extends Exception {
        private static final long serialVersionUID = 1;
        final transient Animal animal;

        Escape(Animal animal) {
            this.animal = animal;
        }
    }

    static final class Bite extends Escape {
        private static final long serialVersionUID = 1;

        Bite(Animal animal) {
            super(animal);
        }
    }

    record Sign(Animal animal) {
        @Override
        public String toString() {
            animal.speak(); // meets Cat
            return "";
        }
    }

    record Label(Animal animal) {
        @Override
        public String toString() {
            animal.speak(); // meets Dog
            return "";
        }
    }

    record Pair(Label label) {}
}
