# Keeps a search index in step with two tables: one call for each order, once it has settled.
sources:
  shop:
    type: postgres
    url: ${SHOP_URL}
    tables: [orders, order_items]
    start: snapshot
    # A deleted item has order_id only if that is in its primary key, or under REPLICA IDENTITY FULL.
    map:
      - when: action == 'truncated'
      - when: table == 'order_items'
        event_type: "'orders.updated'"
        entity_id: "'orders:' + body.order_id"
        data: "{id: body.order_id}"
      - data: "{id: body.id}"
    coalesce:
      - name: settled orders
        match: [orders.read, orders.inserted, orders.updated]
        strategy: debounce
        window: 5s
        key: entity_id

sinks:
  # The indexer reads the order and its items, and drops the order from the index if it is gone.
  indexer:
    type: webhook
    match: ["orders.*", "!orders.truncated"]
    url: "${INDEXER_URL}/orders/#{data.id}/reindex"
    supersede: true
