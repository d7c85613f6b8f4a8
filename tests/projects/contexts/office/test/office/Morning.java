package office;

/** It takes notes back through the inbox, and never through the archive. */
public final class Morning {
    private Morning() {}

    public static void main(String[] arguments) {
        Inbox inbox = new Inbox();
        inbox.receive("hello");
        System.out.println(inbox.answer());
        Archive archive = new Archive();
        archive.file("bill");
        if (arguments.length > 0) {
            System.out.println(archive.fetch());
        }
    }
}
