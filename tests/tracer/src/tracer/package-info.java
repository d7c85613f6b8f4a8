/**
 * The reference tracer: a slow and obvious twin of ducat's scopes, to compare them with.
 *
 * <p>It shares no analysis with ducat, and asks a static one only where a choice is. Each invocation keeps the
 * last definition of each variable, and each use looks it up. In class scope one map has the last write of
 * every field of every object. The tracer cannot follow a field that is written before {@code super(...)}.
 *
 * <p>Run it with {@code -javaagent:tracer.jar=CLASSES_DIR:OUT_DIR:method} or {@code :class}, the colon being
 * the path separator. Add {@code ,flow} to either for flow scope, in which each invocation runs all its instructions
 * again on a {@link tracer.FlowFrame}. The manifest puts tracer.jar and the ASM jars beside it on the boot class
 * path, so that every class loader sees the probes. Each JVM writes one file of distinct, tab-separated records:
 *
 * <pre>
 * pair     variable  METHOD  line|entry|default  METHOD  line  c-use|p-use
 * edge     variable  METHOD  line|entry|default  METHOD  line  jumpOffset  targetOffset
 * line     METHOD  line
 * skipped  METHOD
 * flow     ORIGIN  USE
 * optional ORIGIN  USE
 * </pre>
 *
 * <p>A METHOD is two columns: the class, and the name with its descriptor. The definition comes before the use.
 * Only class scope has edges, one for each outcome of a p-use, and its fields are named as in
 * {@code shop.Cart.total}, with {@code " of this"} where that applies.
 *
 * <p>In flow scope, an ORIGIN or a USE lists the names that a report may give it, with spaces between. A name is as in
 * {@code shop.Cart.add(I)V@12}, with an offset or a parameter's name, and {@code >} and the target's offset for an
 * outcome. A use of a choice that has no name, as that of {@code ?:}, has a {@code ?} before its offset.
 *
 * <p>An {@code optional} flow has happened too, but a report need not see it: the value has come a longer way than
 * ducat follows or through a proxy that changed an argument. Or the use is generated, may be a copy, or was cut
 * short by an exception.
 */
package tracer;
