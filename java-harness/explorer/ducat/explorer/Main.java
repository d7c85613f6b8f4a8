package ducat.explorer;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Paths;

/**
 * The explorer: describes classes, and runs the calls that ducat sends. It decides nothing, and keeps nothing that a
 * new JVM would miss, so ducat can kill it when a call hangs.
 *
 * <p>It talks over a socket, since the classes that it runs can write to stdout in ways that it cannot stop.
 */
public final class Main {
    private static final int DESCRIBE = 0, RUN = 1, INSPECT = 2;

    private Main() {}

    /** Takes ducat's port, the file for its pulse and the package that calls come from. Stdin has the password. */
    public static void main(String[] arguments) throws IOException {
        long password = new DataInputStream(System.in).readLong();
        endWith(System.in);
        PrintStream errors = System.err;
        silence();
        try (Socket socket = new Socket(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), Integer.parseInt(arguments[0]))) {
            socket.setTcpNoDelay(true);
            Wire wire = new Wire(socket);
            wire.out.writeLong(password);
            serve(wire, new Pulse(Paths.get(arguments[1])), new Members(arguments[2]));
        } catch (IOException | RuntimeException | Error failure) {
            failure.printStackTrace(errors);
        }
        Runtime.getRuntime().halt(1);
    }

    private static void serve(Wire wire, Pulse pulse, Members members) throws IOException {
        Trials trials = new Trials(wire, pulse, new Expressions(wire, pulse, members));
        while (true) {
            wire.send();
            int request = wire.in.readByte();
            pulse.beat(Pulse.NO_TRIAL);
            if (request == DESCRIBE) {
                new Description(wire, members).write(wire.readText());
            } else if (request == RUN) {
                trials.run();
            } else if (request == INSPECT) {
                trials.inspect();
            }
        }
    }

    /** A call that never returns must not outlive ducat. */
    private static void endWith(InputStream parent) {
        Thread watcher = new Thread(() -> {
            try {
                parent.read();
            } catch (IOException gone) {
                // That is the same news.
            }
            Runtime.getRuntime().halt(0);
        }, "ducat");
        watcher.setDaemon(true);
        watcher.start();
    }

    private static void silence() {
        PrintStream nowhere = new PrintStream(new OutputStream() {
            @Override
            public void write(int ignored) {}
        });
        System.setOut(nowhere);
        System.setErr(nowhere);
        System.setIn(new ByteArrayInputStream(new byte[0]));
    }
}
