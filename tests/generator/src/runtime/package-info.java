/** What the programs of {@link generator.logging} call, in every language. None of it is measured. */
package runtime;
