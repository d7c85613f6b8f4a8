package clinic;

import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Transient;
import java.util.List;

@Entity
public class Pet implements Cloneable {
    private String name;
    @ElementCollection private List<String> visits;
    private int age;
    @Transient private String mood;

    public String name() {
        return name; //? +JPA
    }

    public boolean isNew() {
        return visits == null; //? +JPA
    }

    /** The test reads only the age of a clone, which has the default value. */
    public int age() {
        return age; //? -JPA
    }

    public String mood() {
        return mood; //? -default
    }

    public Pet copy() throws CloneNotSupportedException {
        return (Pet) clone();
    }
}
