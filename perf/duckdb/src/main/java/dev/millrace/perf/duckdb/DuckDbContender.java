package dev.millrace.perf.duckdb;

import dev.millrace.perf.Contender;
import dev.millrace.perf.CsvCase;
import dev.millrace.perf.Workload;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.Map;
import java.util.concurrent.Callable;

/** DuckDB in memory, on all cores, with the types given. */
public final class DuckDbContender implements Contender {
    @Override
    public Map<String, Callable<Workload>> configurations(String system, String benchmark) {
        return Map.of("types given, order not kept", () -> {
            CsvCase data = new CsvCase();
            Connection database = DriverManager.getConnection("jdbc:duckdb:");
            Statement statement = database.createStatement();
            statement.execute("SET autoinstall_known_extensions = false; SET preserve_insertion_order = false");
            return data.workload(
                    () -> {
                        long startNs = System.nanoTime();
                        statement.execute(query(data.input, data.output.resolve("all.csv")));
                        return startNs;
                    },
                    database);
        });
    }

    private static String query(Path input, Path output) {
        return """
            COPY (SELECT time_bucket(INTERVAL 1 MINUTE, time) AS window_start, window_start + INTERVAL 1 MINUTE AS window_end,
                         key, count(*), avg(value), min(value), max(value)
                  FROM read_csv(%s, header = true, auto_detect = false, columns = {'time': 'TIMESTAMP', 'key': 'VARCHAR', 'value': 'DOUBLE'})
                  GROUP BY ALL) TO %s
            """.formatted(literal(input), literal(output));
    }

    private static String literal(Path path) {
        return "'" + path.toString().replace("'", "''") + "'";
    }
}
