/**
 * Writes random Java 8 programs that are dense in control flow, to compare ducat with the reference
 * tracer and instrumented runs with plain ones. A seed always gives the same program.
 *
 * <p>Every program compiles, because each statement can complete normally, no condition is constant,
 * and closures see only variables that are never assigned. Every program ends, because a loop's body
 * cannot write its counter and a method calls only the methods before it, or, in a
 * {@link generator.Family} or a {@link generator.flows.FlowProgram}, burns fuel.
 */
package generator;
