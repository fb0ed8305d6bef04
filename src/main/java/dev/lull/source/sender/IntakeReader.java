package dev.lull.source.sender;

import dev.lull.rules.coalesce.SourceRules;
import dev.lull.source.DropAndRedact;
import dev.lull.source.Mapping;
import dev.lull.source.SourceFunctions;
import dev.lull.source.http.Answer;
import dev.lull.source.http.Handshake;
import dev.lull.source.http.Inbound;
import dev.lull.source.http.Intake;
import dev.lull.source.http.Proof;
import dev.lull.source.http.RequestDecoder;
import dev.lull.source.http.RequestDecoder.Format;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.expression.Expression;
import dev.lull.support.expression.Values;
import dev.lull.support.expression.Vocabulary;
import dev.lull.support.http.AccessPolicy;
import dev.lull.support.http.Token;
import dev.lull.support.text.EventTypes;
import dev.lull.support.text.InvalidInputException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the settings of a source that takes requests. Its own settings override its preset's. */
public final class IntakeReader {

  private static final List<String> NAMES =
      Stream.concat(Stream.of("body"), Inbound.NAMES.stream()).toList();
  private static final Vocabulary WORDS = SourceFunctions.vocabulary(NAMES);

  private static final Key<List<String>> METHODS =
      Key.of(
              "methods",
              Kind.oneOf("get", "post", "put", "patch", "delete")
                  .map(word -> word.toUpperCase(Locale.ROOT))
                  .oneOrMore(),
              "The methods that make events. With GET, the query is the body.")
          .orElse("[POST, PUT, PATCH]");
  private static final Key<Format> FORMAT =
      Key.of(
          "body_format",
          Kind.oneOf(Format.class),
          "What a body holds before map. By default any if map sets event_type or split, and else lull.");
  private static final Key<Expression> UNWRAP =
      Key.of(
          "unwrap",
          Kind.TEXT.readBy(written -> SourceFunctions.expression(written, NAMES)),
          "An expression for the real body, where it is inside what was sent. Null leaves the body as it is.");
  private static final Key<Mapping> MAP = Mapping.key(Inbound.NAMES);
  private static final Key<List<Section>> HANDSHAKE =
      Key.of(
          "handshake",
          Kind.group(Handshake.KEYS).list(),
          "Requests that are answered with 200 and make no event.");
  private static final Key<List<String>> VERIFY_TOKEN =
      Key.of("verify_token", Kind.SECRETS, "What a handshake's verify must give.");
  private static final Key<List<Answer>> RESPOND =
      Key.of(
          "respond",
          Kind.group(Answer.RESPOND_KEYS).map(section -> Answer.success(section, WORDS)).list(),
          "The answer once the events are stored. Of a list, the first whose \"when\" holds.");

  public static final Keys KEYS =
      Proofs.KEYS.and(
          METHODS, FORMAT, UNWRAP, MAP, Mapping.TIMEZONE, HANDSHAKE, VERIFY_TOKEN, RESPOND);

  /** The preset for types that have none of their own. */
  private static final String PLAIN = "http";

  private final String name;
  private final Layers layers;
  private final Section own;
  private final Section merged;

  /** False for a type without a preset, whose {@code map} applies to what it fetches. */
  private final boolean mapsRequests;

  public IntakeReader(String name, String type, Section section) {
    this.name = name;
    this.mapsRequests = Presets.exists(type);
    this.layers = new Layers(section, Presets.read(mapsRequests ? type : PLAIN));
    this.own = section;
    KEYS.all().forEach(section::has);
    this.merged = layers.merged();
    if (type.equals("aws_sns")) {
      // Only a signed message of a known topic may have Lull confirm a subscription.
      section.require(SnsProof.TOPIC_ARN);
    }
  }

  /**
   * Whether a credential or {@code auth} is set, which makes a fetching source take requests too.
   */
  public static boolean configuresAccess(Section source) {
    return Proofs.configuresAccess(source);
  }

  public Intake read(
      SourceRules rules, DropAndRedact dropAndRedact, AccessPolicy access, boolean startsPoll) {
    Proofs proofs = new Proofs(name, layers, access);
    Optional<Proof> credential = proofs.read();
    Proof proof =
        credential.orElse(new Proof.OfHead(access.source(name, own, credential.isPresent())));
    RequestDecoder decoder = decoder();
    List<Handshake> handshakes =
        handshakes(proof, proofs.secrets().map(Setting::secrets).orElse(List.of()));
    List<Answer> answers = answers();
    return new Intake(
        rules,
        dropAndRedact,
        merged.require(METHODS),
        proof,
        handshakes,
        decoder,
        answers,
        startsPoll);
  }

  /** The types that the preset declares, unless the source's own map sets the type. */
  public EventTypes eventTypes() {
    boolean overridden = ownMap().filter(map -> map.sets(Mapping.Field.EVENT_TYPE)).isPresent();
    return merged.find(Presets.EVENT_TYPES).filter(types -> !overridden).orElse(EventTypes.ANY);
  }

  private List<Answer> answers() {
    List<Answer> answers = merged.find(RESPOND).orElse(List.of());
    for (int i = 1; i < answers.size(); i++) {
      if (answers.get(i - 1).alwaysApplies()) {
        Setting unreachable = merged.setting(RESPOND).orElseThrow().list().get(i);
        throw unreachable.error("is never reached, since the entry before it has no \"when\"");
      }
    }
    return answers;
  }

  private Optional<Mapping> ownMap() {
    return mapsRequests ? Mapping.read(own, MAP) : Optional.empty();
  }

  private RequestDecoder decoder() {
    Optional<Mapping> preset =
        layers.preset().section().find(MAP).map(map -> map.in(own.require(Mapping.TIMEZONE)));
    List<Mapping> maps = Stream.of(preset, ownMap()).flatMap(Optional::stream).toList();
    if (maps.size() == 2 && maps.get(0).splits() && maps.get(1).splitsWholeBody()) {
      throw own.error(
          MAP, "this type splits the body already, so a further split must start from item");
    }
    boolean anyShape = !maps.isEmpty() && maps.get(0).readsAnyShape();
    return new RequestDecoder(
        merged.find(FORMAT).orElse(anyShape ? Format.ANY : Format.LULL),
        TokenProof.hidden(merged),
        merged.find(UNWRAP).orElse(null),
        maps);
  }

  private List<Handshake> handshakes(Proof proof, List<String> secrets) {
    Handshake.Context context =
        new Handshake.Context(
            name,
            WORDS,
            WORDS.with("hmac", 1, (request, arguments) -> sign(proof, request, arguments.get(0))),
            new Token(own.find(VERIFY_TOKEN).orElse(List.of()), List.of()),
            new Token(secrets, List.of()));
    List<Handshake> handshakes =
        merged.find(HANDSHAKE).orElse(List.of()).stream()
            .map(entry -> new Handshake(entry, context))
            .toList();
    if (own.has(VERIFY_TOKEN) && handshakes.stream().noneMatch(Handshake::verifies)) {
      throw own.error(VERIFY_TOKEN, "has no effect, since no handshake has \"verify\"");
    }
    return handshakes;
  }

  private static String sign(Proof proof, Expression.Scope scope, @Nullable Object text) {
    if (proof instanceof HmacProof hmac && scope instanceof Inbound request) {
      return hmac.signFor(request, Values.text(text));
    }
    throw new InvalidInputException("#hmac() needs the source's secret");
  }
}
