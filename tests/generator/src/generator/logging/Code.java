package generator.logging;

/** A piece of one line, as the plain program and as its logging twin have it. */
final class Code {
    final String plain;
    final String logged;

    Code(String plain, String logged) {
        this.plain = plain;
        this.logged = logged;
    }

    /** Each {@code #} stands for the next part, which is code or else the same text in both forms. */
    static Code of(String template, Object... parts) {
        String[] pieces = template.split("#", -1);
        if (pieces.length != parts.length + 1) {
            throw new IllegalArgumentException(template);
        }
        StringBuilder plain = new StringBuilder(pieces[0]);
        StringBuilder logged = new StringBuilder(pieces[0]);
        for (int i = 0; i < parts.length; i++) {
            Object part = parts[i];
            plain.append(part instanceof Code ? ((Code) part).plain : part).append(pieces[i + 1]);
            logged.append(part instanceof Code ? ((Code) part).logged : part).append(pieces[i + 1]);
        }
        return new Code(plain.toString(), logged.toString());
    }

    /** The same plain code, with another twin. */
    Code loggedAs(String template, Object... parts) {
        return new Code(plain, of(template, parts).logged);
    }

    /** For a number: the twin first makes a call to the log, which gives 0. */
    Code after(String call) {
        return loggedAs("(# + (#))", call, this);
    }
}
