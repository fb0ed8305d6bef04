# Stripe's events, snapshot and thin.
event_types: "stripe.*"
hmac:
  header: Stripe-Signature
  separator: ","
  prefix: "v1="
  signed: "#{timestamp}.#{raw}"
  timestamp: "headers['Stripe-Signature'].split(',').![#this.strip()].^[#this.startsWith('t=')].substring(2)"
handshake:
  - {when: "body.type == 'v2.core.event_destination.ping'", body: {status: ok}}
map:
  let:
    about: body.data.object
    kind: "about.object == 'plan' ? 'price' : about.object"
    # Most ids say what kind of thing they name. These are the seller's own words, or repeat in
    # each connected account.
    ambiguous: >-
      {'coupon', 'capability', 'application'}.contains(kind)
      or (kind == 'product' and !about.id.startsWith('prod_'))
      or (kind == 'price' and !about.id.startsWith('price_') and !about.id.startsWith('plan_'))
  event_type: "'stripe.' + #text(body.type)"
  event_id: body.id
  entity_id: >-
    ambiguous ? ((body.account ?: about.account) + ':' ?: '') + kind + ':' + about.id
    : about.id ?: body.related_object.id
  occurred_at: body.created
  # Its times are whole seconds, and its events come in any order.
  rank: "body.type.endsWith('.created') ? -1 : body.type.endsWith('.deleted') ? 1 : 0"
