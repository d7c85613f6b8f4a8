package clinic;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.lang.reflect.Field;
import java.util.List;
import org.mockito.Mockito;

class Day {
    public static void main(String[] arguments) throws Exception {
        Desk desk = new Desk();
        fill(desk, "records", Mockito.mock(Records.class));
        fill(desk, "prices", Mockito.mock(Prices.class));
        desk.setClock(new Clock());
        desk.visits("Rex");
        desk.bill("Rex");
        desk.byHand = Mockito.mock(Clock.class);
        desk.hour();
        desk.byHand = new Clock();
        desk.hour();
        desk.forgotten();
        desk.other();
        desk.seen();
        desk.seen();

        Pet pet = new Pet();
        fill(pet, "name", "Rex");
        fill(pet, "visits", List.of());
        pet.name();
        pet.isNew();
        pet.copy().age();

        new ObjectMapper().readValue("{\"pet\": \"Rex\", \"days\": 2}", Request.class).describe();
    }

    private static void fill(Object object, String name, Object value) throws ReflectiveOperationException {
        Field field = object.getClass().getDeclaredField(name);
        field.setAccessible(true);
        field.set(object, value);
    }
}
