package dev.lull.support.config;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.composer.Composer;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;

/**
 * Parses YAML to nodes and not to values, so that text stays text and every value knows its line.
 * The size limits count each alias as its full expansion, so no reader needs a guard against
 * aliases.
 */
final class Yaml extends ParserImpl {

  private static final int MAX_VALUES = 200_000;
  private static final int MAX_DEPTH = 64;

  private record Size(int values, int characters, int depth) {}

  /** A list or mapping that has not ended, with the totals from before it began. */
  private static final class Open {
    final Optional<Anchor> anchor;
    final Size before;
    int depth;

    Open(Optional<Anchor> anchor, Size before) {
      this.anchor = anchor;
      this.before = before;
    }
  }

  private final ConfigFile file;
  private final Map<Anchor, Size> anchored = new HashMap<>();
  private final Deque<Open> open = new ArrayDeque<>();
  private Optional<Mark> lastStart = Optional.empty();
  private int values;
  private int characters;

  private Yaml(ConfigFile file, LoadSettings settings, StreamReader text) {
    super(settings, text);
    this.file = file;
  }

  static @Nullable Node parse(ConfigFile file) {
    if (file.text().length() > SmallFiles.MAX_BYTES) {
      throw new ConfigException(file + ": is larger than " + SmallFiles.MAX_SIZE);
    }
    LoadSettings settings =
        LoadSettings.builder()
            .setMaxAliasesForCollections(Integer.MAX_VALUE)
            .setCodePointLimit(Integer.MAX_VALUE)
            // With a smaller buffer, a long value is copied again for each refill.
            .setBufferSize(file.text().length() + 2)
            .build();
    StreamReader text = new StreamReader(settings, file.text());
    Yaml parser = new Yaml(file, settings, text);
    try {
      return new Composer(settings, parser).getSingleNode().orElse(null);
    } catch (YamlEngineException e) {
      throw new YamlMistake(file).explain(e);
    } catch (NumberFormatException unfinishedEscape) {
      throw new YamlMistake(file).badEscape(text.getLine() + 1);
    } catch (IllegalArgumentException badTag) {
      throw file.error(line(parser.lastStart), Document.LEADING_TAG);
    }
  }

  static int line(Optional<Mark> mark) {
    return mark.map(Mark::getLine).orElse(0) + 1;
  }

  @Override
  public Event next() {
    Event event = super.next();
    lastStart = event.getStartMark();
    if (event instanceof ScalarEvent scalar) {
      Size size = new Size(1, scalar.getValue().length(), 0);
      scalar.getAnchor().ifPresent(anchor -> anchored.put(anchor, size));
      add(size, event);
    } else if (event instanceof AliasEvent alias) {
      if (open.stream().anyMatch(outer -> outer.anchor.equals(alias.getAnchor()))) {
        throw file.error(line(event.getStartMark()), "an alias refers to what it is part of");
      }
      add(anchored.getOrDefault(alias.getAlias(), new Size(1, 0, 0)), event);
    } else if (event instanceof CollectionStartEvent start) {
      open.push(new Open(start.getAnchor(), new Size(values, characters, 0)));
      add(new Size(1, 0, 0), event);
    } else if (event instanceof CollectionEndEvent) {
      Open ended = open.pop();
      Size size =
          new Size(
              values - ended.before.values, characters - ended.before.characters, ended.depth + 1);
      ended.anchor.ifPresent(anchor -> anchored.put(anchor, size));
      add(new Size(0, 0, size.depth), event);
    }
    return event;
  }

  private void add(Size size, Event event) {
    values += size.values;
    characters += size.characters;
    if (!open.isEmpty()) {
      open.element().depth = Math.max(open.element().depth, size.depth);
    }
    if (open.size() + size.depth > MAX_DEPTH) {
      throw file.error(line(event.getStartMark()), "is nested more than " + MAX_DEPTH + " deep");
    }
    if (values > MAX_VALUES || characters > SmallFiles.MAX_BYTES) {
      throw file.error(
          line(event.getStartMark()),
          "with its aliases written out, the file has more than %d keys and values, or more than %s"
              .formatted(MAX_VALUES, SmallFiles.MAX_SIZE));
    }
  }
}
