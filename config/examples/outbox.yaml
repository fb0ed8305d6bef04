# Sends an event if, and only if, the application's transaction commits. In that transaction:
#   INSERT INTO outbox (event_type, entity_id, data) VALUES ('order.placed', 'order:7', '{"total": 12}');
sources:
  shop:
    type: postgres
    url: ${SHOP_DATABASE}
    outbox: outbox

sinks:
  warehouse:
    type: webhook
    match: order.*
    url: ${WAREHOUSE_URL}
