/**
 * Writes random programs in modern Java, Kotlin, Scala and Groovy. Each comes in two forms, and with a list of its sites.
 *
 * <ul>
 *   <li>The <em>plain</em> form is what a person would write, so that its compiler emits the usual idioms. ducat
 *       measures this one.
 *   <li>The <em>logging twin</em> does the same, and tells {@link runtime.Log} of each statement, decision and read. Each
 *       variable that can be assigned has a second one, with the line of its latest definition.
 *   <li>The <em>sites</em> are all the statements and outcomes that were written. {@link generator.logging.Listing}
 *       explains them.
 * </ul>
 *
 * <p>Nothing here knows of bytecode. Nearly every condition depends on {@link runtime.Input}, so that enough rounds take
 * every branch. A program ends because its loops stop at random and its functions call only earlier ones.
 */
package generator.logging;
