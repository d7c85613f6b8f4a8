/**
 * The reference tracer: a slow and obvious twin of ducat's method and class scopes, to compare them with.
 *
 * <p>It shares no analysis with ducat and computes no reaching definitions. Each invocation keeps the
 * last definition of each variable, and each use looks it up. In class scope one map has the last write of
 * every field of every object. The tracer cannot follow a field that is written before {@code super(...)}.
 *
 * <p>Run it with {@code -javaagent:tracer.jar=CLASSES_DIR:OUT_DIR:method} or {@code :class}, the colon being
 * the path separator. The manifest puts tracer.jar and the ASM jars beside it on the boot class path, so that
 * every class loader sees the probes. Each JVM writes one file of distinct, tab-separated records:
 *
 * <pre>
 * pair     variable  METHOD  line|entry|default  METHOD  line  c-use|p-use
 * edge     variable  METHOD  line|entry|default  METHOD  line  jumpOffset  targetOffset
 * line     METHOD  line
 * skipped  METHOD
 * </pre>
 *
 * <p>A METHOD is two columns: the class, and the name with its descriptor. The definition comes before the use.
 * Only class scope has edges, one for each outcome of a p-use, and its fields are named as in
 * {@code shop.Cart.total}, with {@code " of this"} where that applies.
 */
package tracer;
