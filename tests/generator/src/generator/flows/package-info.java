/**
 * Programs for flow scope: methods that choose values and hand them to each other, by every kind of call and through
 * closures, threads and fields. A test class outside the measured code runs each, and puts proxies between its methods.
 * Where the JDK has switch expressions, the programs have them too.
 */
package generator.flows;
