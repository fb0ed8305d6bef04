package dev.lull.source.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lull.support.config.Kind;
import dev.lull.support.database.Sql;
import dev.lull.support.text.InvalidInputException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A table's schema and name, exactly as the catalog spells them. */
record TableName(String schema, String name) {

  private static final String PART = "\"((?:[^\"]|\"\")+)\"|([^\".*,\\s]+)";
  private static final Pattern SYNTAX = Pattern.compile("(?:(?:%1$s)\\.)?(?:%1$s)".formatted(PART));

  static final Kind<TableName> KIND = Kind.TEXT.map(TableName::parse);

  /** Reads {@code orders} or {@code billing.invoices}. Case is kept, and quotes are optional. */
  static TableName parse(String written) {
    Matcher parts = SYNTAX.matcher(written.strip());
    if (!parts.matches()) {
      throw new InvalidInputException("expected one table, such as orders or billing.invoices");
    }
    return new TableName(
        requireNonNullElse(part(parts, 1), "public"), requireNonNull(part(parts, 3)));
  }

  /** The name for a statement. */
  String sql() {
    return Sql.identifier(schema) + "." + Sql.identifier(name);
  }

  /** The name in events, which has the schema unless that is {@code public}. */
  @Override
  public String toString() {
    return schema.equals("public") ? name : schema + "." + name;
  }

  private static @Nullable String part(Matcher parts, int quotedGroup) {
    String quoted = parts.group(quotedGroup);
    return quoted == null ? parts.group(quotedGroup + 1) : quoted.replace("\"\"", "\"");
  }
}
