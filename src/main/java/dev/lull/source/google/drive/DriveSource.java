package dev.lull.source.google.drive;

import dev.lull.source.fetch.Fetcher;
import dev.lull.source.google.Filters;
import dev.lull.source.google.GoogleFetcher;
import dev.lull.source.google.Service;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The settings of a {@code google_drive} source that fetches. */
public final class DriveSource {

  enum Bootstrap {
    BASELINE_ONLY,
    FULL_SNAPSHOT,
    OFF
  }

  private static final Key<Bootstrap> BOOTSTRAP =
      Key.of(
              "bootstrap_mode",
              Kind.oneOf(Bootstrap.class),
              "What a first run records of the files: their state, their text as well, or nothing.")
          .orElse("baseline_only");
  private static final Key<Boolean> MY_DRIVE_ONLY =
      Key.of(
              "restrict_to_my_drive",
              Kind.FLAG,
              "Leaves out shared drives, and files that are only shared with you.")
          .orElse("false");
  private static final Key<Boolean> REMOVED =
      Key.of("include_removed", Kind.FLAG, "Whether a file that is gone makes an event.")
          .orElse("true");
  private static final Key<Boolean> CORPUS_REMOVALS =
      Key.of(
              "include_corpus_removals",
              Kind.FLAG,
              "Asks Drive for the state of files that leave a change log but can still be read.")
          .orElse("false");
  private static final Key<List<String>> DIFF_TYPES =
      Key.of(
              "eligible_mime_types_for_content_diff",
              Kind.TEXT.map(type -> type.replace("*", "")).list(),
              "The beginnings of the MIME types whose text is compared.")
          .orElse("[application/vnd.google-apps.document, text/plain, text/markdown, text/html]");
  private static final Key<Integer> DIFF_BYTES =
      Key.of("max_diffable_file_bytes", Kind.size(64 << 20), "A longer text is not compared.")
          .orElse("10MB");
  private static final Key<Integer> SECTIONS =
      Key.of(
              "max_changed_sections",
              Kind.integer(0, 1000),
              "How many changed paragraphs a diff shows.")
          .orElse("5");
  private static final Key<Integer> SECTION_CHARS =
      Key.of("max_section_chars", Kind.integer(0, 100_000), "How much of a paragraph a diff shows.")
          .orElse("300");
  private static final Key<Predicate<DriveFile>> FILTERS =
      Filters.key(
          Map.of(
              "file_id", file -> Stream.of(file.id()),
              "name", file -> Stream.of(file.at("name").asText()),
              "parent_id", file -> file.parents().stream()));

  public static final Keys KEYS =
      GoogleFetcher.KEYS.and(
          BOOTSTRAP,
          MY_DRIVE_ONLY,
          REMOVED,
          CORPUS_REMOVALS,
          DIFF_TYPES,
          DIFF_BYTES,
          SECTIONS,
          SECTION_CHARS,
          FILTERS);

  final Bootstrap bootstrap;
  final boolean myDriveOnly;
  final boolean includeRemoved;
  final boolean includeCorpusRemovals;
  final List<String> diffTypes;
  final int maxDiffBytes;
  final TextDiff diff;
  final Predicate<DriveFile> filters;

  private DriveSource(Section section) {
    bootstrap = section.require(BOOTSTRAP);
    myDriveOnly = section.require(MY_DRIVE_ONLY);
    includeRemoved = section.require(REMOVED);
    includeCorpusRemovals = section.require(CORPUS_REMOVALS);
    diffTypes = section.require(DIFF_TYPES);
    maxDiffBytes = section.require(DIFF_BYTES);
    diff = new TextDiff(section.require(SECTIONS), section.require(SECTION_CHARS));
    filters = section.require(FILTERS);
  }

  public static Fetcher read(Section section) {
    DriveSource source = new DriveSource(section);
    return new GoogleFetcher(
        Service.DRIVE,
        FileChange.eventTypes(),
        section,
        (api, progress) -> new DrivePoll(source, api, progress));
  }
}
