package dev.lull.source.google;

import static java.util.Objects.requireNonNull;

import com.google.api.client.http.HttpResponseException;
import com.google.auth.http.HttpTransportFactory;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.auth.oauth2.ServiceAccountCredentials;
import com.google.auth.oauth2.UserCredentials;
import dev.lull.source.fetch.FetchException;
import dev.lull.support.http.client.HttpClient;
import dev.lull.support.http.client.NoResponseException;
import dev.lull.support.http.client.Request;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Secrets;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * The access that one token file gives. Its credentials are built field by field from the two kinds
 * of file that Lull takes: the library's own readers also take files that run programs or ask a
 * metadata server.
 */
final class Grant {

  private final GoogleCredentials credentials;
  private final String quotaProject;
  private String maskedToken = "";
  private final String ifRefused;

  private Grant(GoogleCredentials credentials, JsonFile file, String ifRefused) {
    this.credentials = credentials;
    this.quotaProject = file.text("quota_project_id");
    this.ifRefused = ifRefused;
  }

  static Grant of(JsonFile file, Optional<String> user, Service service, HttpClient http) {
    HttpTransportFactory transport = () -> new AuthTransport(http);
    String type = file.text("type");
    if (type.equals("service_account")) {
      return new Grant(
          serviceAccount(file, user, service, transport),
          file,
          "check that the key still exists and that this machine's clock is right; with impersonate, a Workspace administrator must delegate "
              + service.scope()
              + " to the service account");
    }
    if (file.isClient()) {
      throw new InvalidInputException(
          file + " describes an OAuth client, and is for --credentials-file");
    }
    // Inboxclaw's files have no type.
    if (!type.isEmpty() && !type.equals("authorized_user")) {
      throw new InvalidInputException(
          file + " is neither a user's token nor a service account's key");
    }
    if (user.isPresent()) {
      throw new InvalidInputException(
          file + " is a user's, and impersonate needs a service account's key");
    }
    return new Grant(
        UserCredentials.newBuilder()
            .setRefreshToken(file.require("refresh_token"))
            .setClientId(file.require("client_id"))
            .setClientSecret(file.require("client_secret"))
            .setTokenServerUri(file.tokenUri())
            .setHttpTransportFactory(transport)
            .build(),
        file,
        service.signInAgain()
            + "; an app that is still in Testing loses its tokens after seven days, so publish it first");
  }

  Request authorize(Request request) {
    try {
      credentials.refreshIfExpired();
    } catch (IOException | IllegalArgumentException e) {
      throw failure(e);
    }
    String token = requireNonNull(credentials.getAccessToken()).getTokenValue();
    if (!token.equals(maskedToken)) {
      Secrets.remove(maskedToken);
      Secrets.add(token);
      maskedToken = token;
    }
    request.header("Authorization", "Bearer " + token);
    return quotaProject.isEmpty() ? request : request.header("X-Goog-User-Project", quotaProject);
  }

  /** Replaces an access token that Google refused before its expiry. */
  void renew() {
    try {
      credentials.refresh();
    } catch (IOException | IllegalArgumentException e) {
      throw failure(e);
    }
  }

  private static GoogleCredentials serviceAccount(
      JsonFile file, Optional<String> user, Service service, HttpTransportFactory transport) {
    ServiceAccountCredentials.Builder builder = ServiceAccountCredentials.newBuilder();
    user.ifPresent(builder::setServiceAccountUser);
    try {
      return builder
          .setClientEmail(file.require("client_email"))
          .setPrivateKeyString(file.require("private_key"))
          .setPrivateKeyId(file.text("private_key_id"))
          .setScopes(List.of(service.scope()))
          .setTokenServerUri(file.tokenUri())
          .setHttpTransportFactory(transport)
          .setDefaultRetriesEnabled(false)
          .build();
    } catch (IOException | IllegalArgumentException e) {
      throw new InvalidInputException(
          file + " has a \"private_key\" that is not RSA in PKCS#8 form");
    }
  }

  /** The library's messages are not shown, since they quote whole answers. */
  private FetchException failure(Exception failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof NoResponseException) {
        return new FetchException(
            "no access token: " + cause.getMessage(),
            "check the network, and the token file's token_uri");
      }
      if (cause instanceof HttpResponseException answer) {
        int status = answer.getStatusCode();
        return status >= 500 || status == 408 || status == 429
            ? new FetchException(
                "Google's token service answered HTTP " + status, GoogleErrors.WAIT)
            : new FetchException(
                "Google refused the token file: "
                    + GoogleErrors.oauthReason(status, String.valueOf(answer.getContent())),
                ifRefused);
      }
    }
    return new FetchException(
        "Google's token service gave no access token", "check the token file's token_uri");
  }
}
