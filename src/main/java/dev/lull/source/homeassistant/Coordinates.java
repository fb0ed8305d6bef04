package dev.lull.source.homeassistant;

import dev.lull.support.json.Json;
import java.util.List;
import java.util.Optional;

/** A point on the earth, in radians. */
record Coordinates(double latitude, double longitude) {

  private static final double EARTH_RADIUS_METERS = 6_371_000;

  /** Reads a pair of degrees, as the {@code location} attribute is. */
  static Optional<Coordinates> of(Json pair) {
    List<Double> radians =
        pair.elements()
            .filter(Json::isNumber)
            .map(degrees -> Math.toRadians(Double.parseDouble(degrees.asText())))
            .toList();
    return radians.size() == 2
        ? Optional.of(new Coordinates(radians.get(0), radians.get(1)))
        : Optional.empty();
  }

  double metersTo(Coordinates other) {
    double angle =
        haversine(other.latitude - latitude)
            + Math.cos(latitude)
                * Math.cos(other.latitude)
                * haversine(other.longitude - longitude);
    return 2 * EARTH_RADIUS_METERS * Math.asin(Math.sqrt(angle));
  }

  private static double haversine(double angle) {
    return Math.pow(Math.sin(angle / 2), 2);
  }
}
