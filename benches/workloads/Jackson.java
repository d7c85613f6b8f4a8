import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;

/** JSON to objects and back. */
final class Jackson implements Callable<Object> {
    public static final class Order {
        public long id;
        public double price;
        public List<String> items;
    }

    private final ObjectMapper mapper = new ObjectMapper();
    private final Order[] orders = new Order[40_000];

    Jackson() {
        List<String> words = Words.take(orders.length + 8);
        for (int index = 0; index < orders.length; index++) {
            orders[index] = new Order();
            orders[index].id = index * 104_729L;
            orders[index].price = index / 8.0;
            orders[index].items = words.subList(index, index + index % 8);
        }
    }

    @Override
    public Object call() throws IOException {
        byte[] json = mapper.writeValueAsBytes(orders);
        return mapper.readValue(json, Order[].class).length + mapper.readTree(json).size();
    }
}
