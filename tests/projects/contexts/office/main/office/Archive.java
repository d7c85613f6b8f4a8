package office;

public class Archive {
    private final Tray files = new Tray();

    public void file(String paper) {
        files.put(paper);
    }

    public String fetch() {
        return files.take();
    }
}
