package dev.lull.testing;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Texts made of what means something in a URL, a header, a form, XML, a shell or a template. */
public final class Hostile {

  private static final List<String> PIECES =
      List.of(
          ("/|.|..|%2e|%2F|%|?|#|&|=|+|;|@|:|\\| |\t|\r\n|\n|\0|\1|<b>|</b>|]]>|<!--|&amp;|'|\"|`id`"
                  + "|$(id)|$HOME|*|~|(|>|#{id}|#root.id|$root|a|B|é|😀|\u2028|\u0085|\u010d\u010a")
              .split("\\|"));

  private Hostile() {}

  /** The same ones every time. */
  public static List<String> texts(int count) {
    Random random = new Random(1);
    return Stream.generate(
            () ->
                random
                    .ints(random.nextInt(6), 0, PIECES.size())
                    .mapToObj(PIECES::get)
                    .collect(joining()))
        .limit(count)
        .toList();
  }
}
