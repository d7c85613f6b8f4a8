package app;

import org.springframework.web.RestController;

@RestController
public class Towns implements TownsApi {
    private final Register register = new Register();

    @Override
    public String list(String county) {
        if (county == null) { //> listed: a parameter decides it
            return register.names();
        }
        return county;
    }

    @Override
    public String page(Integer page) {
        if (page == null) { //> null: only guards against null
            return register.names();
        }
        return page.toString();
    }

    @Override
    public String first(int count) {
        if (count < 1) { //> doubtful: the framework validates
            return register.names();
        }
        return "Ely";
    }

    @Override
    public String all() {
        return register.names(); //> listed: answers requests
    }
}
