# A cart is abandoned if half an hour passes with no change to it and no payment for it.
sources:
  shop:
    type: http
    token: ${SHOP_TOKEN}
  payments:
    type: http
    token: ${PAYMENTS_TOKEN}
  carts:
    type: stage
    from: [shop, payments]
    map:
      # A payment is an entity of its own, and names its cart in its data.
      entity_id: "body.data.cart ?: body.entity_id"
    watch:
      - name: abandoned cart
        match: cart.updated
        strategy: silence
        window: 30m
        cancel_on: payment.succeeded
        release_as: cart.abandoned

sinks:
  reminders:
    type: webhook
    sources: [carts]
    url: ${REMINDER_URL}
    payload:
      cart: "#{entity_id}"
      email: "#{data.email}"
