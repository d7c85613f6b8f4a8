package desk;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Once it is on, each of its methods does something that an explorer has to survive. */
public class Shredder {
    private static final List<long[]> HOARD = new ArrayList<>();

    private volatile boolean isOn;

    public void turnOn() throws IOException {
        isOn = true;
        System.out.println("NOISE");
        new FileOutputStream(FileDescriptor.out).write("NOISE".getBytes("UTF-8"));
        new FileOutputStream("litter.txt").close();
    }

    public void spin() {
        while (isOn) {
            Thread.yield();
        }
    }

    public void quit() {
        if (isOn) {
            System.exit(7);
        }
    }

    public void hoard() {
        while (isOn) {
            HOARD.add(new long[1 << 22]);
        }
    }

    public int recurse() {
        return isOn ? recurse() + 1 : 0;
    }
}
