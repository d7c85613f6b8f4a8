import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.Callable;

/** An in-memory H2 database: a large body of moderately hot code. */
final class Database implements Callable<Object> {
    private static final String QUERY = "select count(*) from (select a.word from words a"
            + " join words b on a.word = b.word and b.id < 1500 group by a.word having count(*) > 1)";

    private final List<String> words = Words.take(8_000);

    @Override
    public Object call() throws SQLException {
        try (Connection database = DriverManager.getConnection("jdbc:h2:mem:");
                Statement statement = database.createStatement()) {
            statement.execute("create table words(id identity, word varchar); create index on words(word)");
            try (PreparedStatement insert = database.prepareStatement("insert into words(word) values(?)")) {
                for (String word : words) {
                    insert.setString(1, word);
                    insert.execute();
                }
            }
            try (ResultSet rows = statement.executeQuery(QUERY)) {
                return rows.next() ? rows.getInt(1) : 0;
            }
        }
    }
}
