package runner;

import java.io.*;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Callable;

/**
 * The server that compiled/server.py describes. Its arguments are the folder of classes, the job's kind, the
 * test class or what comes before a call's number in its class's name, and "apart" or "together".
 */
public final class Server {
    public interface Action { void run() throws Throwable; }

    private static PrintStream facts = new PrintStream(OutputStream.nullOutputStream());
    private static String seal = "ready";
    private static long started;

    public static void main(String[] arguments) throws Throwable {
        var requests = new BufferedReader(new FileReader(descriptor("RUNNER_IN"), StandardCharsets.UTF_8));
        facts = new PrintStream(new FileOutputStream(descriptor("RUNNER_OUT")));
        String classes = arguments[0], subject = arguments[2];
        boolean testing = arguments[1].equals("test");
        String own = new File(System.getProperty("java.class.path")).getCanonicalPath();
        System.setProperty("java.class.path", classes + ":" + own); // for a test that starts a JVM
        if (testing) Tests.run(Rehearsal.Sample.class, "passes"); // so that no test pays for JUnit
        InputStream in = System.in;
        PrintStream out = System.out, err = System.err;
        URL[] path = {new File(classes).toURI().toURL()};
        ClassLoader loader = null;
        say("ended", "0");
        for (String request; (request = requests.readLine()) != null; say("ended", "0")) {
            String[] parts = request.split(" ", 2);
            seal = parts[0];
            if (loader == null || arguments[3].equals("apart")) loader = new URLClassLoader(path);
            Thread.currentThread().setContextClassLoader(loader);
            ClassLoader its = loader;
            serve(() -> {
                if (testing) Tests.run(its.loadClass(subject), parts[1]);
                else call(its.loadClass(subject + parts[1]));
            });
            System.setIn(in);
            System.setOut(out);
            System.setErr(err);
            out.flush();
        }
        Runtime.getRuntime().halt(0);
    }

    private static void call(Class<?> call) throws Throwable {
        var constructor = call.getDeclaredConstructor();
        constructor.setAccessible(true);
        ((Action) constructor.newInstance()).run();
    }

    private static void serve(Action action) {
        started = cpu();
        try {
            action.run();
            say("cpu", "" + (cpu() - started) / 1e9);
            say("finished", "0");
        } catch (Throwable thrown) {
            say("thrown", Values.thrown(thrown));
        }
    }

    /** The compiler chooses between these two, and so tells whether an expression is void. */
    public static void observe(Callable<?> expression) throws Exception {
        started = cpu();
        value(expression.call());
    }

    public static void observe(Action expression) throws Throwable {
        started = cpu();
        expression.run();
        value(null);
    }

    public static void value(Object value) {
        say("cpu", "" + (cpu() - started) / 1e9);
        note("value", value);
        say("shown", Values.text(Values.shown(value)));
    }

    public static void note(String key, Object value) { say(key, Values.json(value, key.equals("value"))); }

    static void say(String key, String json) {
        facts.writeBytes(("\n" + seal + " " + key + " " + json + "\n").getBytes(StandardCharsets.US_ASCII));
    }

    private static long cpu() { return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime(); }

    private static String descriptor(String name) { return "/proc/self/fd/" + System.getenv(name); }
}
