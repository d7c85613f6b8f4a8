import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import com.google.common.hash.Hashing;
import java.util.List;
import java.util.concurrent.Callable;

/** Collections: small methods that the JIT inlines deeply. */
final class Guava implements Callable<Object> {
    private final String text = Joiner.on(", ").join(Words.take(150_000));

    @Override
    public Object call() {
        List<String> words = Splitter.on(',').trimResults().omitEmptyStrings().splitToList(text);
        Multiset<String> counts = HashMultiset.create(words);
        Multimap<Integer, String> buckets = LinkedHashMultimap.create();
        for (String word : words) {
            buckets.put(Hashing.murmur3_128().hashUnencodedChars(word).asInt() & 255, word);
        }
        return TreeMultiset.create(words).size() + ImmutableSortedSet.copyOf(counts).size() + buckets.size();
    }
}
