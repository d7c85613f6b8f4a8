package ducat.explorer;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Collection;

/** The connection to ducat, whose {@code states/src/explorer/wire.rs} is the other end. */
final class Wire {
    final DataInputStream in;
    private final ByteArrayOutputStream answer = new ByteArrayOutputStream();
    final DataOutputStream out = new DataOutputStream(answer);
    private final DataOutputStream socket;

    Wire(Socket socket) throws IOException {
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream(), 1 << 16));
        this.socket = new DataOutputStream(socket.getOutputStream());
    }

    /** Sends what has been written, after its length. */
    void send() throws IOException {
        socket.write(ByteBuffer.allocate(4 + answer.size()).putInt(answer.size()).put(answer.toByteArray()).array());
        answer.reset();
    }

    /** Forgets what has been written and not sent. */
    void takeBack() {
        answer.reset();
    }

    String readText() throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        return new String(bytes, StandardCharsets.UTF_8);
    }

    /** Null becomes the empty text. */
    void writeText(String text) throws IOException {
        byte[] bytes = (text == null ? "" : text).getBytes(StandardCharsets.UTF_8);
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    void writeTypes(Collection<Class<?>> types) throws IOException {
        out.writeInt(types.size());
        for (Class<?> type : types) {
            writeText(type.getTypeName());
        }
    }
}
