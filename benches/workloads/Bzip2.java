import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Callable;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;

/** Compression: long methods full of branches. */
final class Bzip2 implements Callable<Object> {
    private final byte[] text = String.join(" ", Words.take(120_000)).getBytes(StandardCharsets.UTF_8);

    @Override
    public Object call() throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new BZip2CompressorOutputStream(packed)) {
            out.write(text);
        }
        try (InputStream in = new BZip2CompressorInputStream(new ByteArrayInputStream(packed.toByteArray()))) {
            return in.read(new byte[text.length]);
        }
    }
}
