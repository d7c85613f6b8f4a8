package home;

public class Dial {
    int heat;
    int fan;

    public Dial(int startHeat, int startFan) {
        heat = startHeat;
        fan = startFan;
    }

    public int heat() {
        return heat;
    }

    public void turnHeat(int degrees) {
        heat = degrees;
    }

    public void turnFan(int speed) {
        fan = speed;
    }

    public static void main(String[] arguments) {
        Dial dial = new Dial(18, 1);
        dial.turnHeat(21);
        dial.turnFan(2);
        System.out.println(dial.fan);
    }
}
