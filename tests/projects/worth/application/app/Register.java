package app;

public class Register {
    private String names = "Ely";

    public String names() {
        return names; //> trivial: routine
    }

    public int rank(int people) {
        return people > 1000 ? people / 1000 : 0; //> unreachable: nothing in the project calls it
    }
}
