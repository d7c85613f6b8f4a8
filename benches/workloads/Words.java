import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Text that is the same in every run, in which some words are far more common than others. */
final class Words {
    private Words() {}

    static List<String> take(int count) {
        Random random = new Random(1);
        List<String> words = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            words.add(Integer.toString(7919 * random.nextInt(1 + random.nextInt(5000)), 36));
        }
        return words;
    }
}
