import java.nio.file.Files;
import java.nio.file.Paths;

/** Writes its version, and a file that was packed with it, to the path that it is given. */
public class Check {
    public static void main(String[] args) throws Exception {
        String home = System.getProperty("check.home");
        String packed = new String(Files.readAllBytes(Paths.get(home, "lib", "caf\u00e9.txt")), "UTF-8");
        Files.write(Paths.get(args[0]), (System.getProperty("rpack.app.version") + " " + packed).getBytes("UTF-8"));
    }
}
