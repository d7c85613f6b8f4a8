package desk;

import java.util.ArrayList;
import java.util.List;

/** It opens only for a code that no small value is. */
public class Safe {
    public enum Door { SHUT, OPEN, JAMMED }

    private final List<Paper> papers = new ArrayList<>();
    private Door door = Door.SHUT;
    private int misses;

    public boolean enter(int code) {
        if (door == Door.JAMMED) {
            throw new IllegalStateException("jammed");
        }
        if (code == 4711) {
            door = Door.OPEN;
            misses = 0;
            return true;
        }
        if (door == Door.SHUT && ++misses == 2) {
            door = Door.JAMMED;
        }
        return false;
    }

    public void store(Paper paper) {
        if (door == Door.OPEN && paper.isSigned() && papers.isEmpty()) {
            papers.add(paper);
        }
    }

    public void shut() {
        if (door == Door.OPEN) {
            door = Door.SHUT;
        }
    }

    public int size() {
        return papers.size();
    }
}
