package clinic;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;

public class Request {
    @JsonProperty private String pet;
    @JsonProperty private String absent;
    private int days;
    @JsonIgnore private String note;

    public void setDays(int days) {
        this.days = days;
    }

    public String describe() {
        return pet //? +Jackson
                + absent //? +default -Jackson
                + days //? +setDays
                + note; //? +default
    }
}
