package generator.logging;

import generator.Source;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes both forms of a program, and lists its sites by the lines of the plain form:
 *
 * <pre>
 * function FIRST LAST
 * line LINE                   a statement or a condition
 * outcome LINE DECISION NAME
 * loose LINE                  the source does not say which outcomes are true here, or which reads decide
 * uncounted LINE              nor how many tests a compiler needs
 * jump LINE                   a break or a continue, which a compiler may fold into the test before it
 * tried LINE                  it may have code that runs although its statement does not, as the test of a case
 * belongs LINE HEADER         a compiler may put the header's decision or definition here
 * </pre>
 */
final class Listing {
    final Source plain = new Source();
    final Source logged = new Source();
    final List<String> sites = new ArrayList<>();
    private int decisions;

    /** The line that is written next. */
    int line() {
        return plain.lineCount() + 1;
    }

    void statement(String template, Object... parts) {
        log(reach());
        text(template + ";", parts);
    }

    /** Opens the block of a statement. */
    void begin(String template, Object... parts) {
        log(reach());
        open(template, parts);
    }

    /** Opens the block of a lambda, whose parameters follow the brace. */
    void beginLambda(String parameters, String template, Object... parts) {
        log(reach());
        Code header = Code.of(template, parts);
        plain.open(header.plain, parameters);
        logged.open(header.logged, parameters);
    }

    /** A line that is no statement. */
    void text(String template, Object... parts) {
        Code code = Code.of(template, parts);
        plain.line(code.plain);
        logged.line(code.logged);
    }

    /** Opens a block with a line that is no statement. */
    void open(String template, Object... parts) {
        Code header = Code.of(template, parts);
        plain.open(header.plain);
        logged.open(header.logged);
    }

    void reopen(String template, Object... parts) {
        Code header = Code.of(template, parts);
        plain.reopen(header.plain);
        logged.reopen(header.logged);
    }

    void close() {
        close("");
    }

    void close(String template, Object... parts) {
        Code trailer = Code.of(template, parts);
        plain.close(trailer.plain);
        logged.close(trailer.logged);
    }

    /** A statement of the twin alone. */
    void log(String statement) {
        logged.line(statement + ";");
    }

    /** Lists the next line as a site. Returns the call that logs it. */
    String reach() {
        sites.add("line " + line());
        return "Log.line(" + line() + ")";
    }

    /** Lists a decision between true and false on the next line. Returns the arguments that name it to the log. */
    String test() {
        String decision = decision();
        outcome(decision, "true");
        outcome(decision, "false");
        sites.add("line " + line());
        return decision;
    }

    /** Starts a decision on the next line, whose outcomes are yet to be listed. */
    String decision() {
        return line() + ", " + decisions++;
    }

    /** Lists an outcome. Returns the call that logs it. */
    String outcome(String decision, String name) {
        sites.add("outcome " + decision.replace(",", "") + " " + name);
        return "Log.outcome(" + decision + ", \"" + name + "\")";
    }

    void loose() {
        sites.add("loose " + line());
    }

    void jump() {
        sites.add("jump " + line());
    }

    void tried() {
        sites.add("tried " + line());
    }

    void belongsTo(int header) {
        sites.add("belongs " + line() + " " + header);
    }

    void uncounted() {
        loose();
        sites.add("uncounted " + line());
    }
}
