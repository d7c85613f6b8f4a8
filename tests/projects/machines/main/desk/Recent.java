package desk;

/** The last few documents that were opened, the latest on top. One that is opened again moves up. */
public class Recent {
    private static final int ROOM = 3;

    private final int[] documents = new int[ROOM];
    private int count;

    public void push(int document) {
        int place = 0;
        while (place < count && documents[place] != document) {
            place++;
        }
        if (place == ROOM) {
            System.out.println("no room for " + document);
            return;
        }
        if (place == count) {
            count++;
        }
        for (; place < count - 1; place++) {
            documents[place] = documents[place + 1];
        }
        documents[place] = document;
    }

    public int pop() {
        if (count == 0) {
            System.out.println("nothing to close");
            return -1;
        }
        int top = documents[--count];
        documents[count] = 0;
        return top;
    }
}
