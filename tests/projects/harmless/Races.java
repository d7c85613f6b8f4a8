import java.util.concurrent.Phaser;

/** Many threads bring news to one probe at the same moment. */
final class Races {
    private Races() {}

    static int work(int number, Phaser start) {
        int value = 0;
        switch (number) {
            case 1: value = 1; break;
            case 2: value = 2; break;
            case 3: value = 3; break;
            case 4: value = 4; break;
            case 5: value = 5; break;
            case 6: value = 6; break;
            case 7: value = 7; break;
            default: break;
        }
        start.arriveAndAwaitAdvance();
        return value;
    }

    public static void main(String[] arguments) {
        Phaser start = new Phaser(8);
        for (int number = 0; number < 8; number++) {
            int own = number;
            new Thread(() -> work(own, start)).start();
        }
    }
}
