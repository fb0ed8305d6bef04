package dev.lull.app.admin;

import dev.lull.support.database.Database;
import dev.lull.support.text.Text;
import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.convert.converter.Converter;
import org.springframework.data.convert.ReadingConverter;
import org.springframework.data.jdbc.core.JdbcAggregateTemplate;
import org.springframework.data.jdbc.core.convert.JdbcConverter;
import org.springframework.data.jdbc.core.convert.JdbcCustomConversions;
import org.springframework.data.jdbc.core.convert.RelationResolver;
import org.springframework.data.jdbc.core.dialect.JdbcDialect;
import org.springframework.data.jdbc.core.dialect.JdbcPostgresDialect;
import org.springframework.data.jdbc.repository.config.JdbcConfiguration;
import org.springframework.data.jdbc.repository.support.JdbcRepositoryFactory;
import org.springframework.data.relational.RelationalManagedTypes;
import org.springframework.jdbc.core.namedparam.NamedParameterJdbcTemplate;

/**
 * The admin side's Spring Data repositories. Each is created on first use, because scanning for
 * them would slow every start. Call them within {@link Database#transaction}.
 */
@Configuration(proxyBeanMethods = false)
class Repositories {

  /**
   * Undoes the escaping of stored text. Spring Data would apply this converter to text parameters
   * as well, so a query with a text parameter belongs in {@link Search}.
   */
  @ReadingConverter
  private static final class RestoringText implements Converter<String, String> {
    @Override
    public String convert(String stored) {
      return Text.restore(stored);
    }
  }

  @Bean
  JdbcRepositoryFactory repositoryFactory(Database database) {
    NamedParameterJdbcTemplate jdbc = new NamedParameterJdbcTemplate(database.dataSource());
    JdbcDialect dialect = JdbcPostgresDialect.INSTANCE;
    JdbcCustomConversions conversions =
        JdbcConfiguration.createCustomConversions(dialect, List.of(new RestoringText()));
    RelationResolver noRelations =
        (parent, path) -> {
          throw new UnsupportedOperationException("each of these records is one row");
        };
    JdbcConverter converter =
        JdbcConfiguration.createConverter(
            JdbcConfiguration.createMappingContext(
                RelationalManagedTypes.empty(), conversions, null),
            jdbc,
            noRelations,
            conversions,
            dialect);
    return new JdbcRepositoryFactory(
        new JdbcAggregateTemplate(
            converter, JdbcConfiguration.createDataAccessStrategy(jdbc, converter, null, dialect)));
  }

  @Bean
  ActivityRepository activityRepository(JdbcRepositoryFactory factory) {
    return factory.getRepository(ActivityRepository.class);
  }

  @Bean
  QuarantineRepository quarantineRepository(JdbcRepositoryFactory factory) {
    return factory.getRepository(QuarantineRepository.class);
  }

  @Bean
  RefusalRepository refusalRepository(JdbcRepositoryFactory factory) {
    return factory.getRepository(RefusalRepository.class);
  }

  @Bean
  SeenIdRepository seenIdRepository(JdbcRepositoryFactory factory) {
    return factory.getRepository(SeenIdRepository.class);
  }
}
