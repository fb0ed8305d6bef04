package dev.lull.engine.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.database.Sql;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.text.Text;
import java.util.HexFormat;
import java.util.UUID;

/**
 * Something that a caller has asked for. Each transaction that does a part of it records how much
 * it changed, so the record and the change commit together. The parts add up in one row.
 */
public final class Act {

  /** For work that no caller asked for. It records nothing. */
  public static final Act NONE = new Act("", "", "");

  private static final int LONGEST_TARGET = 500;

  private final UUID id = UUID.randomUUID();
  private final String by;
  private final String action;
  private final String target;

  /**
   * @param action the name of the command that does this
   * @param target what it is done to. An entity or a key stands in it only as a {@link #digest}
   */
  public Act(String by, String action, String target) {
    this.by = by;
    this.action = action;
    this.target = Text.brief(target, LONGEST_TARGET);
  }

  /** Stands for an entity or a key, which the trail must not keep, since it outlives erasure. */
  public static String digest(String text) {
    return "sha256:" + HexFormat.of().formatHex(Text.sha256(text.getBytes(UTF_8)));
  }

  /** Records, in the present transaction, that the act changed this many things. */
  public void record(Sql sql, long count) {
    StatementBatch statements = statements(count);
    if (!statements.isEmpty()) {
      sql.send(statements);
    }
  }

  /** The statements that record this count. There are none for a count of 0. */
  public StatementBatch statements(long count) {
    StatementBatch batch = new StatementBatch();
    return count == 0 || by.isEmpty()
        ? batch
        : batch.update(
            """
            INSERT INTO audit (act, caller, action, target, count) VALUES (?, ?, ?, ?, ?)
            ON CONFLICT (act) DO UPDATE SET count = audit.count + excluded.count
            """,
            id,
            by,
            action,
            target,
            count);
  }
}
