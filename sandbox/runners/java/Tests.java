package runner;

import java.lang.reflect.Method;
import java.util.*;
import org.junit.jupiter.engine.JupiterTestEngine;
import org.junit.platform.commons.support.*;
import org.junit.platform.engine.*;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.*;
import org.junit.platform.launcher.core.*;
import org.opentest4j.TestAbortedException;

/** Has JUnit run the methods of one name. Anything but a pass of them all is thrown. */
final class Tests implements TestExecutionListener {
    private static final Launcher JUNIT = LauncherFactory.create(LauncherConfig.builder()
        .enableTestExecutionListenerAutoRegistration(false)
        .enableTestEngineAutoRegistration(false)
        .addTestEngines(new JupiterTestEngine())
        .build());

    private Throwable trouble;
    private boolean ran;

    static void run(Class<?> tests, String name) throws Throwable {
        var listener = new Tests();
        JUNIT.execute(LauncherDiscoveryRequestBuilder.request().selectors(select(tests, name)).build(), listener);
        if (listener.trouble != null) throw listener.trouble;
        if (!listener.ran) throw new AssertionError("There is no test of that name.");
    }

    private static List<DiscoverySelector> select(Class<?> tests, String name) {
        var found = new ArrayList<DiscoverySelector>();
        var order = HierarchyTraversalMode.TOP_DOWN;
        for (Method method : ReflectionSupport.findMethods(tests, it -> it.getName().equals(name), order))
            found.add(DiscoverySelectors.selectMethod(tests, method));
        for (Class<?> nested : tests.getDeclaredClasses()) found.addAll(select(nested, name));
        return found;
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        if (trouble == null) trouble = new TestAbortedException(reason);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        ran |= test.isTest();
        if (result.getStatus() == TestExecutionResult.Status.SUCCESSFUL) return;
        if (trouble == null || trouble instanceof TestAbortedException)
            trouble = result.getThrowable().orElseGet(AssertionError::new);
    }
}
