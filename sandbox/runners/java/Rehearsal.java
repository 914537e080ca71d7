package runner;

import static org.junit.jupiter.api.Assertions.*;

import java.nio.file.*;
import java.util.*;
import org.junit.jupiter.api.Test;

/** Loads what a compile and a run usually load, for the image's archive of classes. */
final class Rehearsal {
    static class Sample {
        @Test
        void passes() {
            assertEquals(List.of(1), List.of(1));
            assertArrayEquals(new int[0], new int[0]);
            assertThrows(AssertionError.class, () -> assertTrue(false));
        }
    }

    private static final String SOURCE = """
        import java.util.*;
        class Sample<T> {
            record Pair(int a) {}
            @org.junit.jupiter.api.Test void test() {
                for (var it : new ArrayList<>(List.of(1))) switch ("" + it) { case "1" -> it++; default -> {} }
                org.junit.jupiter.api.Assertions.assertThrows(Error.class, () -> List.of(1.0).get(0));
            }
        }""";

    public static void main(String[] arguments) throws Throwable {
        Files.writeString(Path.of("Sample.java"), SOURCE);
        if (com.sun.tools.javac.Main.compile(new String[] {"-g", "-proc:none", "Sample.java"}) != 0) System.exit(1);
        Tests.run(Sample.class, "passes");
        Server.observe(() -> Map.of(String.format("%d", new Scanner("1").nextInt()), new int[1]));
        Values.thrown(new Error());
    }
}
