package zoo;

abstract class Animal implements Cloneable {
    Animal friend;

    void speak() {}

    Animal twin() throws CloneNotSupportedException {
        return (Animal) super.clone();
    }
}
