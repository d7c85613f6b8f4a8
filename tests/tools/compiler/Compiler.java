import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import javax.tools.ToolProvider;

/**
 * Runs javac once for each line of its input, which has the arguments with NULs between them. It answers with a line
 * that has the exit code and then the lines of the diagnostics, each after a NUL.
 */
public final class Compiler {
    private Compiler() {}

    public static void main(String[] none) throws Exception {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String request = requests.readLine(); request != null; request = requests.readLine()) {
            ByteArrayOutputStream printed = new ByteArrayOutputStream();
            int code = ToolProvider.getSystemJavaCompiler().run(null, printed, printed, request.split("\0"));
            System.out.println(code + "\0" + printed.toString().replaceAll("\\R", "\0"));
        }
    }
}
