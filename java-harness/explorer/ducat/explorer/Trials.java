package ducat.explorer;

import ducat.explorer.Expressions.Call;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;

/** Runs programs, and reports what each step did. A program's <i>subject</i> is the result of its first step. */
final class Trials {
    private static final int END = 0, RETURNED = 1, THREW = 2, OUT_OF_MEMORY = 3, THREW_ERROR = 4, GAVE_RECEIVER = 5;
    private static final int MAX_FRAMES = 24;

    private final Wire wire;
    private final Pulse pulse;
    private final Expressions expressions;
    /** The fields that are no part of a state. */
    private final Set<String> leftOut = new TreeSet<>();
    private final List<Object> results = new ArrayList<>();
    private boolean wantsShapes, wantsValues;

    Trials(Wire wire, Pulse pulse, Expressions expressions) {
        this.wire = wire;
        this.pulse = pulse;
        this.expressions = expressions;
    }

    /** Runs each of some programs after the same prefix, which is repeated only if its subject may have changed. */
    void run() throws IOException {
        Call[] prefix = readPrefix();
        wantsShapes = wire.in.readBoolean();
        wantsValues = wire.in.readBoolean();
        Mocks.notesCommands = wantsValues;
        Call[][] programs = new Call[wire.in.readInt()][];
        for (int trial = 0; trial < programs.length; trial++) {
            programs[trial] = expressions.readProgram();
        }
        long start = 0, now = 0;
        boolean showsChanges = false;
        for (int trial = 0; trial < programs.length; trial++) {
            if (now != start || !showsChanges) {
                replay(prefix);
                start = shape();
                showsChanges = trial == 0 ? start != 0 && start != 1 && showsChanges() : showsChanges;
            }
            now = run(programs[trial], trial);
            wire.out.writeByte(END);
            results.subList(Math.min(prefix.length, results.size()), results.size()).clear();
        }
    }

    /** Tells a prefix's shape and fields. If that is not the shape expected, it looks for fields that vary by chance. */
    void inspect() throws IOException {
        Call[] prefix = readPrefix();
        long expected = wire.in.readLong();
        Object subject = replay(prefix);
        if (shape() != expected) {
            // Long enough for a clock to tick.
            LockSupport.parkNanos(20_000_000);
            Object twin = replay(prefix);
            String field = DucatShape.difference(subject, twin, leftOut);
            while (field != null && leftOut.add(field)) {
                field = DucatShape.difference(subject, twin, leftOut);
            }
        }
        wire.out.writeInt(leftOut.size());
        for (String field : leftOut) {
            wire.writeText(field);
        }
        Map<String, List<String>> fields = DucatLiterals.fields(subject == null ? Expressions.NO_RESULT : subject, leftOut);
        wire.out.writeInt(fields.size());
        for (Map.Entry<String, List<String>> field : fields.entrySet()) {
            wire.writeText(field.getKey());
            wire.out.writeInt(field.getValue().size());
            for (String text : field.getValue()) {
                wire.writeText(text);
            }
        }
    }

    private Call[] readPrefix() throws IOException {
        for (int count = wire.in.readInt(); count > 0; count--) {
            leftOut.add(wire.readText());
        }
        return expressions.readProgram();
    }

    private Object replay(Call[] prefix) {
        results.clear();
        for (Call call : prefix) {
            pulse.beat(Pulse.NO_TRIAL);
            try {
                results.add(call.evaluate(results));
            } catch (Throwable thrown) {
                results.add(Expressions.NO_RESULT);
            }
        }
        return subject();
    }

    private Object subject() {
        return results.isEmpty() || results.get(0) == Expressions.NO_RESULT ? null : results.get(0);
    }

    /** 0 if there is no subject, and 1 if another thread is changing it. */
    private long shape() {
        try {
            return subject() == null ? 0 : DucatShape.of(subject(), leftOut);
        } catch (RuntimeException | LinkageError unreadable) {
            return 1;
        }
    }

    private boolean showsChanges() {
        try {
            return DucatShape.isWhole(subject(), leftOut);
        } catch (RuntimeException | LinkageError unreadable) {
            return false;
        }
    }

    /** Stops at a step that cannot be called. Gives the subject's last shape, or -1 if it was not read. */
    private long run(Call[] program, int trial) throws IOException {
        long shape = -1;
        Mocks.hasLackedAnswer = false;
        for (int step = 0; step < program.length; step++) {
            pulse.beat(trial, step);
            Object result = Expressions.NO_RESULT;
            Throwable thrown = null;
            int ending = RETURNED;
            try {
                Object[] operands = program[step].operands(results);
                DucatHits.take();
                Mocks.forgetCommands();
                try {
                    result = program[step].invoke(operands);
                    ending = result != null && operands.length > 0 && result == operands[0] ? GAVE_RECEIVER : RETURNED;
                } catch (InvocationTargetException wrapper) {
                    thrown = wrapper.getCause();
                } catch (LinkageError uninitialised) {
                    thrown = uninitialised;
                }
            } catch (Throwable uncallable) {
                return -1;
            }
            Thread.interrupted();
            if (thrown instanceof OutOfMemoryError) {
                results.clear();
                pulse.recoverMemory();
                wire.out.writeByte(OUT_OF_MEMORY);
                return -1;
            }
            results.add(result);
            int[] hits = DucatHits.take();
            shape = wantsShapes ? shape() : -1;
            wire.out.writeByte(thrown == null ? ending : isFailure(thrown) ? THREW_ERROR : THREW);
            report(result, thrown, hits, shape);
        }
        return shape;
    }

    private void report(Object result, Throwable thrown, int[] hits, long shape) throws IOException {
        Object outcome = thrown == null ? result : thrown;
        wire.writeText(outcome == null ? null : outcome.getClass().getTypeName());
        wire.writeText(!wantsValues ? null : thrown == null ? DucatLiterals.of(result) : message(thrown));
        wire.writeText(wantsValues && thrown != null && thrown.getCause() != null ? describe(thrown.getCause()) : null);
        wire.writeText(!mayBeAccident(thrown) ? null : isOwnDoing(thrown) ? "\n" : stackOf(thrown));
        wire.writeText(wantsValues ? Mocks.takeCommands() : null);
        wire.out.writeLong(shape);
        wire.out.writeInt(hits.length / 2);
        ByteBuffer bytes = ByteBuffer.allocate(4 * hits.length);
        bytes.asIntBuffer().put(hits);
        wire.out.write(bytes.array());
    }

    /** Whether it is an {@code Error}, other than one by which a library for tests reports what it has found. */
    private static boolean isFailure(Throwable thrown) {
        return thrown instanceof Error && !(thrown instanceof AssertionError && !Members.isJdk(thrown.getClass()));
    }

    /** Whether it may come of a null from a mock or in an injected field. It is then reported without its frames. */
    private boolean isOwnDoing(Throwable thrown) {
        return thrown instanceof NullPointerException && (Mocks.hasLackedAnswer || results.stream().anyMatch(Injection::isIncomplete));
    }

    /** Whether it is of a class that the JVM throws by itself, or that a made-up argument may. */
    private static boolean mayBeAccident(Throwable thrown) {
        return thrown instanceof NullPointerException || thrown instanceof IndexOutOfBoundsException
            || thrown instanceof NegativeArraySizeException || thrown instanceof ClassCastException
            || thrown instanceof ArrayStoreException || thrown instanceof UnsupportedOperationException
            || thrown != null && Mocks.hasLackedAnswer;
    }

    /** A line for each of the innermost frames, with its class, its method and its line. */
    private static String stackOf(Throwable thrown) {
        StringBuilder lines = new StringBuilder();
        StackTraceElement[] frames = thrown.getStackTrace();
        for (int at = 0; at < Math.min(frames.length, MAX_FRAMES); at++) {
            lines.append(frames[at].getClassName()).append(' ').append(frames[at].getMethodName());
            lines.append(' ').append(frames[at].getLineNumber()).append('\n');
        }
        return lines.append('\n').toString();
    }

    private static String describe(Throwable cause) {
        String message = message(cause);
        return cause.getClass().getName() + (message == null ? "" : ": " + message);
    }

    private static String message(Throwable thrown) {
        try {
            return thrown.getMessage();
        } catch (RuntimeException unsaid) {
            return null;
        }
    }
}
