/**
 * The reference tracer: a slow and obvious twin of ducat's method scope, to compare it with.
 *
 * <p>It shares no analysis with ducat and computes no reaching definitions. Each invocation keeps a
 * table of the line that last defined each variable, and each use looks into that table.
 *
 * <p>Run it with {@code -javaagent:tracer.jar=CLASSES_DIR<path separator>OUT_DIR}. The manifest puts
 * tracer.jar and the ASM jars beside it on the boot class path, so that every class loader sees the
 * probes. Each JVM writes one file of distinct, tab-separated records:
 *
 * <pre>
 * pair     class  name+descriptor  variable  defLine|entry  useLine  c-use|p-use
 * line     class  name+descriptor  line
 * skipped  class  name+descriptor
 * </pre>
 */
package tracer;
