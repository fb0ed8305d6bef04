package dev.lull;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.Architectures.LayeredArchitecture;
import dev.lull.support.database.Sql;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class ArchitectureTest {

  private static final JavaClasses LULL =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("test-classes"))
          .importPackages("dev.lull");

  @Test
  void eachOfTheSevenPackagesKnowsOnlyThoseBelowIt() {
    LayeredArchitecture layers = layeredArchitecture().consideringOnlyDependenciesInLayers();
    for (String name : List.of("app", "stream", "source", "sink", "engine", "rules", "support")) {
      layers = layers.layer(name).definedBy("dev.lull." + name + "..");
    }
    layers
        .whereLayer("support")
        .mayNotAccessAnyLayer()
        .whereLayer("rules")
        .mayOnlyAccessLayers("support")
        .whereLayer("engine")
        .mayOnlyAccessLayers("rules", "support")
        .whereLayer("source")
        .mayOnlyAccessLayers("engine", "rules", "support")
        .whereLayer("sink")
        .mayOnlyAccessLayers("engine", "rules", "support")
        .whereLayer("app")
        .mayNotBeAccessedByAnyLayer()
        .ensureAllClassesAreContainedInArchitecture()
        .check(LULL);
  }

  @Test
  void packagesHaveNoCycles() {
    slices().matching("dev.lull.(*).(*)..").should().beFreeOfCycles().check(LULL);
  }

  @Test
  void theRulesKnowNoFrameworkDatabaseOrClock() {
    noClasses()
        .that()
        .resideInAPackage("dev.lull.rules..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.springframework..", "java.sql..", "dev.lull.support.database..")
        .orShould()
        .callMethod(Instant.class, "now")
        .orShould()
        .callMethod(System.class, "nanoTime")
        .check(LULL);
  }

  @Test
  void thePartsOfDeliveryHaveNoCycles() {
    slices().matching("dev.lull.sink.delivery.(*)..").should().beFreeOfCycles().check(LULL);
    keepApart(List.of("dev.lull.sink.delivery"), "dev.lull.sink.delivery.*..");
  }

  @Test
  void deliveryKnowsNoTransportAndNoSource() {
    keepApart(
        List.of("dev.lull.sink.delivery.."),
        "dev.lull.sink",
        "dev.lull.sink.[command|email|kafka|pull|sse|webhook]..",
        "dev.lull.source..",
        "dev.lull.support.http.client..");
  }

  @Test
  void theWritePathKnowsNeitherSourcesNorSinks() {
    keepApart(
        List.of(
            "dev.lull.engine",
            "dev.lull.engine.[ingest|promote|write]..",
            "dev.lull.engine.window..",
            "dev.lull.engine.history..",
            "dev.lull.engine.cluster.."),
        "dev.lull.source..",
        "dev.lull.sink..",
        "dev.lull.support.http..");
  }

  @Test
  void aTransportOrAFetchingSourceKnowsOnlyItsProtocol() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.lull.sink.*..", "dev.lull.source.*..")
        .and()
        .resideOutsideOfPackages(
            "dev.lull.sink.delivery..",
            "dev.lull.sink.pull",
            "dev.lull.sink.sse",
            "dev.lull.source.fetch",
            // These two have no protocol: what they read is the gateway's own database.
            "dev.lull.source.stage",
            "dev.lull.source.health",
            // The next test has the border for this one, which speaks SQL to another database.
            "dev.lull.source.postgres..",
            "dev.lull.source.types",
            "dev.lull.source.http",
            "dev.lull.source.sender",
            "dev.lull.source.body")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "dev.lull.support.database..",
            "dev.lull.engine",
            "dev.lull.engine.[ingest|promote|write]..",
            "dev.lull.engine.cluster..",
            "dev.lull.sink.delivery.*..")
        .check(LULL);
  }

  @Test
  void thePostgresSourceCannotReachTheGatewaysDatabase() {
    noClasses()
        .that()
        .resideInAPackage("dev.lull.source.postgres..")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("dev.lull.support.database..", "dev.lull.engine..")
                .and(not(equivalentTo(Sql.class))))
        .check(LULL);
  }

  @Test
  void theStreamHasNoDatabase() {
    keepApart(
        List.of("dev.lull.stream.."),
        "dev.lull.support.database..",
        "dev.lull.engine",
        "dev.lull.engine.[ingest|promote|write]..",
        "dev.lull.engine.window..");
  }

  @ParameterizedTest
  @CsvSource({
    "com.google.auth.., dev.lull.source.google..",
    "com.github.difflib.., dev.lull.source.google.drive..",
    "jakarta.mail.., dev.lull.sink.email..",
    "com.hivemq.., dev.lull.source.mqtt..",
    "org.apache.kafka.streams.state.., dev.lull.stream..",
    "com.cronutils.., dev.lull.rules.."
  })
  void aLibraryStaysInThePackageThatNeedsIt(String library, String owner) {
    noClasses()
        .that()
        .resideOutsideOfPackage(owner)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(library)
        .check(LULL);
  }

  @Test
  void noTwoClassesShareAName() {
    assertThat(LULL.stream().filter(JavaClass::isTopLevelClass).map(JavaClass::getSimpleName))
        .filteredOn(name -> !name.equals("package-info"))
        .doesNotHaveDuplicates();
  }

  private static void keepApart(List<String> packages, String... from) {
    noClasses()
        .that()
        .resideInAnyPackage(packages.toArray(String[]::new))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(from)
        .check(LULL);
  }
}
