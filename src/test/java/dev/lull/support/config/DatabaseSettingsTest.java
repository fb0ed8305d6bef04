package dev.lull.support.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatabaseSettingsTest {

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          h/d?channel_binding=require&sslmode=require => h/d?channelBinding=require&sslmode=require
          a,b:6/d?target_session_attrs=read-write => a,b:6/d?targetServerType=primary
          a,b/d => a,b/d?targetServerType=primary
          h/d?sslrootcert=system => h/d?sslmode=verify-full&sslfactory=org.postgresql.ssl.DefaultJavaSSLFactory
          h/d?sslmode=require&sslrootcert=ca.pem => h/d?sslmode=verify-ca&sslrootcert=ca.pem
          h/d?connect_timeout=30 => h/d?connectTimeout=30&loginTimeout=30
          u:p@h/d?application_name=me@corp+1 => h/d?ApplicationName=me%40corp%2B1
          h/d?user=me@corp&client_encoding=UTF8 => h/d?user=me%40corp
          /?host=::1,b&port=6&dbname=d&target_session_attrs=any => [::1]:6,b:6/d?targetServerType=any
          h/d?options=-c+search_path%3Dx%20-c%20work_mem=8MB => h/d?options=-c%20work_mem%3D8MB
          old:6/d?host=new => new:6/d
          a:6,[::1]/d?host=c,d => c:6,d/d?targetServerType=primary
          old:p@h/d?user=new => h/d?user=new
          h/d?sslrootcert=&application_name=&ssl=0 => h/d?ssl=0
          h/d?currentSchema=x&socketTimeout=5 => h/d?socketTimeout=5
          """)
  void aParameterIsTranslatedForTheDriver(String written, String forDriver) {
    DatabaseAddress address = parse(written);

    assertThat(address.jdbcUrl()).isEqualTo("jdbc:postgresql://" + forDriver);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          /d?host=/run/postgresql => host must name a server
          %2Frun%2Fpostgresql/d => host must name a server
          /d => host must name a server
          h/d?target_session_attrs=standby => target_session_attrs must be one of: any, primary, read-write
          h/d?channel_binding=yes => channel_binding must be one of
          h/d?sslcrl=x => sslcrl is not supported; remove it
          h/d?keepalives_idle=5 => keepalives_idle is not supported; remove it
          h/d?ssl_mode=require => ssl_mode is not supported; did you mean "sslmode"?
          h/d?schema=x => schema is not supported; write currentSchema
          h/d?sslrootcert=system&sslmode=require => sslrootcert=system goes only with sslmode=verify-full
          h/d?sslrootcert=ca.pem&sslmode=prefer => sslrootcert checks nothing
          h/d?connect_timeout=5s => connect_timeout must be a whole number
          h:99999/d => port must be from 1 to 65535
          """)
  void anyOtherIsRefusedByName(String written, String message) {
    assertThatThrownBy(() -> parse(written)).hasMessageStartingWith("the parameter " + message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "u:p%40ss+w@db_host:5432/lull | db_host:5432/lull | u | p@ss+w",
        "u:p@s/s#1?@h/lull | h/lull | u | p@s/s#1?",
        "u:123/x@h/lull | h/lull | u | 123/x",
        "me@server:p@[::1]:5/lull?application_name=a@b | [::1]:5/lull | me@server | p"
      })
  void aLoginIsReadAsPeoplePasteIt(String written, String place, String user, String password) {
    DatabaseAddress address = parse(written);

    assertThat(address).hasToString(place);
    assertThat(address.user()).isEqualTo(user);
    assertThat(address.password()).isEqualTo(password);
  }

  @Test
  void thePasswordKeyReplacesOneAnywhereInTheUrl() {
    DatabaseAddress address =
        read("{url: 'postgres://u@h/d?password=old', password: new}").external();

    assertThat(address.jdbcUrl()).isEqualTo("jdbc:postgresql://h/d");
    assertThat(address.password()).isEqualTo("new");
  }

  @Test
  void theUrlForPsqlHasOnlyWhatLibpqKnows() {
    String url =
        "jdbc:postgresql://h/d?currentSchema=x&ssl=true&socketTimeout=5&ApplicationName=a+b";

    assertThat(DatabaseAddress.parse(url, "u", "p@").postgresUrl())
        .isEqualTo(
            "postgres://u:p%40@h/d?application_name=a%20b&options=-csearch_path%3Dx&sslmode=verify-full");
  }

  @Test
  void inboxclawsKeysAreRead() {
    assertThat(read("{days: 7, echo: false, db_path: ./data/data2.db}").retention())
        .isEqualTo(Duration.ofDays(7));
    assertThatThrownBy(() -> read("echo: true")).hasMessageContaining("does not log its SQL");
  }

  @Test
  void aSqliteFileIsNamedForWhatItIs(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("data.db"), "SQLite format 3\0");

    assertThatThrownBy(() -> read("db_path: " + file))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("f:1: db_path: ", "SQLite", "write db_path: data/postgres");
  }

  private static DatabaseAddress parse(String written) {
    return DatabaseAddress.parse("postgres://" + written, null, null);
  }

  private static DatabaseSettings read(String yaml) {
    return DatabaseSettings.read(new ConfigFile("f", yaml, Map.of()).root().section());
  }
}
