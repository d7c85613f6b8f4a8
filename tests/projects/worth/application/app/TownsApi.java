package app;

import jakarta.validation.constraints.Positive;
import org.springframework.web.GetMapping;
import org.springframework.web.RequestParam;

public interface TownsApi {
    @GetMapping
    String list(@RequestParam(required = false) String county);

    @GetMapping
    String page(@RequestParam(required = false, defaultValue = "0") Integer page);

    @GetMapping
    String first(@Positive int count);

    @GetMapping
    String all();
}
