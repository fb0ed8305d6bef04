# Reports an order's status once it has stayed the same for a minute. Edits of other columns, and a
# status that flips and flips back, report nothing.
sources:
  shop:
    type: postgres
    url: ${SHOP_URL}
    tables: [orders]
    coalesce:
      - name: status
        match: [orders.inserted, orders.updated]
        strategy: debounce
        window: 1m
        key: entity_id
        value: data.status

sinks:
  notify:
    type: webhook
    rules: status
    match: [orders.inserted, orders.updated]
    url: ${NOTIFY_URL}
    payload: {text: "Order #{data.id} is #{data.status}"}
