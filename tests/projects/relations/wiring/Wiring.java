/** Two clients of one base class, each of which only ever gets one of its subclasses. */
class Wiring {
    public static void main(String[] arguments) {
        Bell bell = new Bell();
        Siren siren = new Siren();
        Door door = new Door(bell);
        Safe safe = new Safe(siren);
        door.open();
        safe.crack();
    }
}

class Alarm {
    void sound() {}
}

class Bell extends Alarm {
    @Override
    void sound() {}
}

class Siren extends Alarm {
    @Override
    void sound() {}
}

class Door {
    Alarm alarm;

    Door(Alarm alarm) {
        this.alarm = alarm;
    }

    void open() {
        Alarm mine = this.alarm;
        mine.sound();
    }
}

class Safe {
    Alarm alarm;

    Safe(Alarm alarm) {
        this.alarm = alarm;
    }

    void crack() {
        Alarm mine = this.alarm;
        mine.sound();
    }
}
