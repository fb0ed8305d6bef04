package dev.lull.source.sender;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.slack.api.app_backend.SlackSignature;
import com.standardwebhooks.Webhook;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * A request as one sender makes it, signed here without any of Lull's code.
 *
 * @param body JSON in single quotes, or a form; NOW stands for the time of sending
 * @param event the type, entity and time that it gives
 */
record Sample(
    String type,
    String credential,
    String body,
    Signer signer,
    int status,
    String event,
    Set<Trait> traits) {

  static final String SECRET = "demo-secret";
  static final String WHSEC = "whsec_" + base64("demo-secret-of-exactly-32-bytes!".getBytes(UTF_8));
  static final KeyPair EC_KEYS = keys("EC");
  static final String FORM = "Content-Type: application/x-www-form-urlencoded";

  enum Trait {
    SIGNS_TIME,
    HAS_NO_ID
  }

  /** Gives the headers of a request that is sent at this epoch second. */
  interface Signer {
    List<String> headers(String body, long time) throws Exception;
  }

  String bodyAt(long time) {
    return body.replace('\'', '"')
        .replace("NOW", "" + time)
        .replace("MAILGUN", hex(time + "t" + time));
  }

  String[] headers(String sent, long time) throws Exception {
    return signer.headers(sent, time).toArray(String[]::new);
  }

  String keys() {
    return "type: " + type + "\n" + credential;
  }

  boolean signs() {
    return !credential.startsWith("token");
  }

  @Override
  public String toString() {
    return type;
  }

  static List<Sample> all() {
    String secret = "secret: " + SECRET;
    String token = "token: " + SECRET;
    String url = secret + "\npublic_url: https://example.com/in";
    String bearer = "Authorization: Bearer " + SECRET;
    String time = "2026-01-01T00:00:00Z";
    String alerts =
        "{'alerts':[{'status':'firing','startsAt':'2026-01-01T00:00:00Z','fingerprint':'f1'}]}";
    String issue =
        "{'action':'opened','issue':{'number':7,'updated_at':'2026-01-01T00:00:00Z'},'repository':{'id':42}}";
    return List.of(
        of(
            "http",
            token,
            "{'event_type':'e','entity_id':'x','event_id':1,'occurred_at':1767225600}",
            (b, t) -> List.of(bearer),
            202,
            "e x " + time),
        of(
            "github",
            secret,
            issue,
            (b, t) ->
                List.of(
                    "X-GitHub-Event: issues",
                    "X-GitHub-Delivery: d1",
                    "X-Hub-Signature-256: sha256=" + hex(b)),
            202,
            "github.issues.opened 42:7 " + time),
        of(
            "gitea",
            secret,
            issue,
            (b, t) ->
                List.of(
                    "X-Gitea-Event: issues",
                    "X-Gitea-Delivery: d1",
                    "X-Gitea-Signature: " + hex(b)),
            202,
            "gitea.issues.opened 42:7 " + time),
        of(
            "gitlab",
            "secret: " + WHSEC,
            "{'object_kind':'issue','project':{'id':42},'object_attributes':{'iid':7,'action':'open','updated_at':'2026-01-01 00:00:00 UTC'}}",
            Sample::standard,
            202,
            "gitlab.issue.open 42:issue:7 " + time,
            Trait.SIGNS_TIME),
        of(
            "standard_webhooks",
            "secret: " + WHSEC,
            "{'type':'doc.updated','timestamp':'2026-01-01T00:00:00Z'}",
            Sample::standard,
            202,
            "doc.updated null " + time,
            Trait.SIGNS_TIME),
        of(
            "bitbucket",
            secret,
            "{'repository':{'uuid':'{r1}'},'pullrequest':{'id':7,'updated_on':'2026-01-01T00:00:00+00:00'}}",
            (b, t) ->
                List.of(
                    "X-Event-Key: pullrequest:created",
                    "X-Request-UUID: u1",
                    "X-Hub-Signature: sha256=" + hex(b)),
            202,
            "bitbucket.pullrequest.created {r1}:pullrequest:7 " + time),
        of(
            "jira",
            secret,
            "{'timestamp':1767225600000,'webhookEvent':'jira:issue_updated','issue':{'id':'1'}}",
            (b, t) ->
                List.of("X-Atlassian-Webhook-Identifier: 1", "X-Hub-Signature: sha256=" + hex(b)),
            200,
            "jira.issue_updated issue:1 " + time),
        of(
            "linear",
            secret,
            "{'action':'update','type':'Issue','data':{'id':'i1'},'createdAt':'2026-01-01T00:00:00Z','webhookTimestamp':NOW000}",
            (b, t) -> List.of("Linear-Delivery: d1", "Linear-Signature: " + hex(b)),
            200,
            "linear.Issue.update Issue:i1 " + time,
            Trait.SIGNS_TIME),
        of(
            "notion",
            secret,
            "{'id':'e1','type':'page.created','timestamp':'2026-01-01T00:00:00Z','entity':{'id':'p1','type':'page'},'attempt_number':NOW}",
            (b, t) -> List.of("X-Notion-Signature: sha256=" + hex(b)),
            200,
            "notion.page.created page:p1 " + time),
        of(
            "sentry",
            secret,
            "{'action':'created','data':{'issue':{'id':'1'}}}",
            (b, t) ->
                List.of(
                    "Sentry-Hook-Resource: issue",
                    "Request-ID: r1",
                    "Sentry-Hook-Timestamp: 1767225600",
                    "Sentry-Hook-Signature: " + hex(b)),
            202,
            "sentry.issue.created issue:1 " + time),
        of(
            "pagerduty",
            secret,
            "{'event':{'id':'e1','event_type':'incident.triggered','occurred_at':'2026-01-01T00:00:00Z','data':{'id':'P1'}}}",
            (b, t) -> List.of("X-PagerDuty-Signature: v1=00, v1=" + hex(b)),
            202,
            "pagerduty.incident.triggered incident:P1 " + time),
        of(
            "zoom",
            secret,
            "{'event':'meeting.started','event_ts':1767225600000,'payload':{'object':{'id':1,'uuid':'u=='}}}",
            (b, t) ->
                List.of(
                    "x-zm-request-timestamp: " + t,
                    "x-zm-signature: v0=" + hex("v0:" + t + ":" + b)),
            200,
            "zoom.meeting.started meeting:u== " + time,
            Trait.SIGNS_TIME),
        of(
            "meta",
            secret,
            "{'object':'whatsapp_business_account','entry':[{'id':'1','changes':[{'field':'messages','value':{'statuses':[{'id':'wamid.1','status':'read','timestamp':'1767225600'}]}}]}]}",
            (b, t) -> List.of("X-Hub-Signature-256: sha256=" + hex(b)),
            200,
            "meta.status.read 1:message:wamid.1 " + time),
        of(
            "telegram",
            token,
            "{'update_id':1,'message':{'message_id':2,'date':1767225600,'chat':{'id':-1001234567890}}}",
            (b, t) -> List.of("X-Telegram-Bot-Api-Secret-Token: " + SECRET),
            200,
            "telegram.message chat:-1001234567890 " + time),
        of(
            "twilio",
            url,
            "MessageSid=SM1&MessageStatus=sent",
            (b, t) ->
                List.of(
                    FORM,
                    "I-Twilio-Idempotency-Token: i1",
                    "X-Twilio-Signature: "
                        + base64(
                            mac("HmacSHA1", "https://example.com/in" + b.replaceAll("[&=]", "")))),
            200,
            "twilio.message.sent SM1 null"),
        of(
            "microsoft_graph",
            token,
            "{'value':[{'id':'n1','subscriptionId':'s1','clientState':'demo-secret','changeType':'updated','resource':'users/u1'}]}",
            (b, t) -> List.of(),
            202,
            "microsoft_graph.updated users/u1 null"),
        of(
            "sendgrid",
            "public_key: " + base64(EC_KEYS.getPublic().getEncoded()),
            "[{'event':'delivered','sg_event_id':'e1','sg_message_id':'m1','timestamp':1767225600}]\r\n",
            (b, t) ->
                List.of(
                    "X-Twilio-Email-Event-Webhook-Timestamp: " + t,
                    "X-Twilio-Email-Event-Webhook-Signature: "
                        + sign("SHA256withECDSA", EC_KEYS, t + b)),
            202,
            "sendgrid.delivered m1 " + time,
            Trait.SIGNS_TIME),
        of(
            "mailgun",
            secret,
            "{'signature':{'timestamp':'NOW','token':'tNOW','signature':'MAILGUN'},'event-data':{'id':'e1','event':'opened','timestamp':1767225600.0,'recipient':'a@example.com','message':{'headers':{'message-id':'m1'}}}}",
            (b, t) -> List.of(),
            200,
            "mailgun.opened m1:a@example.com " + time,
            Trait.SIGNS_TIME),
        of(
            "hubspot",
            url,
            "[{'eventId':1,'portalId':2,'subscriptionType':'contact.creation','objectId':3,'occurredAt':1767225600000,'attemptNumber':NOW}]",
            (b, t) ->
                List.of(
                    "X-HubSpot-Request-Timestamp: " + t + "000",
                    "X-HubSpot-Signature-v3: "
                        + base64(mac("HmacSHA256", "POSThttps://example.com/in" + b + t + "000"))),
            202,
            "hubspot.contact.creation 2:contact:3 " + time,
            Trait.SIGNS_TIME),
        of(
            "stripe",
            secret,
            "{'id':'evt_1','type':'customer.updated','created':1767225600,'data':{'object':{'id':'cus_1'}}}",
            (b, t) ->
                List.of(
                    "Stripe-Signature: t="
                        + t
                        + ",v1="
                        + com.stripe.net.Webhook.Util.computeHmacSha256(SECRET, t + "." + b)),
            202,
            "stripe.customer.updated cus_1 " + time,
            Trait.SIGNS_TIME),
        of(
            "slack",
            secret,
            "{'type':'event_callback','team_id':'T1','event_id':'Ev1','event_time':1767225600,'event':{'type':'message','channel':'C1'}}",
            (b, t) ->
                List.of(
                    "X-Slack-Request-Timestamp: " + t,
                    "X-Slack-Signature: "
                        + new SlackSignature.Generator(SECRET).generate("" + t, b)),
            202,
            "slack.message T1:C1 " + time,
            Trait.SIGNS_TIME),
        of(
            "shopify",
            secret,
            "{'id':1001}",
            (b, t) ->
                List.of(
                    "X-Shopify-Topic: products/update",
                    "X-Shopify-Shop-Domain: shop",
                    "X-Shopify-Webhook-Id: w1",
                    "X-Shopify-Triggered-At: " + time,
                    "X-Shopify-Hmac-Sha256: " + base64(mac("HmacSHA256", b))),
            202,
            "shopify.products.update shop:products:1001 " + time),
        of(
            "cloudevents",
            token,
            "{'specversion':'1.0','id':'e1','source':'/docs','subject':'plan','type':'doc.updated','time':'2026-01-01T00:00:00Z'}",
            (b, t) -> List.of(bearer),
            202,
            "doc.updated /docs:plan " + time),
        of(
            "alertmanager",
            token,
            alerts,
            (b, t) -> List.of(bearer),
            202,
            "alertmanager.firing f1 " + time,
            Trait.HAS_NO_ID),
        of(
            "grafana",
            secret + "\ntimestamp_header: X-Time",
            alerts,
            (b, t) -> List.of("X-Time: " + t, "X-Grafana-Alerting-Signature: " + hex(t + ":" + b)),
            202,
            "grafana.firing f1 " + time,
            Trait.HAS_NO_ID,
            Trait.SIGNS_TIME),
        of(
            "home_assistant",
            token,
            "{'event_type':'state_changed','time_fired':'2026-01-01T00:00:00+00:00','data':{'entity_id':'light.desk'}}",
            (b, t) -> List.of(bearer),
            202,
            "ha.state_changed light.desk " + time),
        of(
            "gmail",
            token,
            pubSub("", "{'emailAddress':'a@example.com'}"),
            (b, t) -> List.of(bearer),
            202,
            "gmail.message_updated a@example.com " + time),
        of(
            "google_drive",
            token,
            pubSub("google.workspace.drive.file.v3.deleted", "{'file':{'id':'f1'}}"),
            (b, t) -> List.of(bearer),
            202,
            "google.drive.file_removed f1 " + time),
        of(
            "google_calendar",
            token,
            "",
            (b, t) ->
                List.of(
                    "X-Goog-Channel-Token: " + SECRET,
                    "X-Goog-Resource-State: exists",
                    "X-Goog-Resource-ID: r1",
                    "X-Goog-Channel-ID: c1",
                    "X-Goog-Message-Number: 2"),
            202,
            "google.calendar.changed r1 null"));
  }

  static String pubSub(String type, String data) {
    return "{'message':{'data':'%s','messageId':'1','publishTime':'2026-01-01T00:00:00Z','attributes':{'ce-type':'%s'}},'subscription':'s'}"
        .formatted(base64(data.replace('\'', '"').getBytes(UTF_8)), type);
  }

  static String hex(String text) {
    return HexFormat.of().formatHex(mac("HmacSHA256", text));
  }

  static String base64(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }

  static byte[] mac(String algorithm, String text) {
    try {
      Mac mac = Mac.getInstance(algorithm);
      mac.init(new SecretKeySpec(SECRET.getBytes(UTF_8), algorithm));
      return mac.doFinal(text.getBytes(UTF_8));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  static String sign(String algorithm, KeyPair keys, String text) throws GeneralSecurityException {
    Signature signer = Signature.getInstance(algorithm);
    signer.initSign(keys.getPrivate());
    signer.update(text.getBytes(UTF_8));
    return base64(signer.sign());
  }

  static KeyPair keys(String kind) {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance(kind);
      if (!kind.equals("Ed25519")) {
        generator.initialize(kind.equals("EC") ? 256 : 2048);
      }
      return generator.generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static List<String> standard(String body, long time) throws Exception {
    return List.of(
        "webhook-id: m1",
        "webhook-timestamp: " + time,
        "webhook-signature: " + new Webhook(WHSEC).sign("m1", time, body));
  }

  private static Sample of(
      String type,
      String credential,
      String body,
      Signer signer,
      int status,
      String event,
      Trait... traits) {
    return new Sample(type, credential, body, signer, status, event, Set.of(traits));
  }
}
