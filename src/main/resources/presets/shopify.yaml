# Shopify's webhooks, and its newer Events.
event_types: "shopify.*"
hmac: {header: [X-Shopify-Hmac-Sha256, Shopify-Hmac-Sha256], encoding: base64}
map:
  # A checkout's entity has its token, but checkouts/delete gives only the id.
  # An event of the topic Product has the entity that a webhook of products/update has.
  - when: "headers['Shopify-Topic'] != null"
    let:
      topic: "headers['Shopify-Topic']"
      id: >-
        body.query_variables[topic.substring(0, 1).toLowerCase() + topic.substring(1) + 'Id']
        ?: body.id ?: headers['Shopify-Resource-Id']
      resource: >-
        topic.contains('/') ? topic.split('/')[0]
        : (topic.replaceAll('([a-z])([A-Z])', '$1_$2').toLowerCase() + 's').replaceFirst('ys$', 'ies')
    event_type: "'shopify.' + topic.replace('/', '.') + ('.' + headers['Shopify-Action'] ?: '')"
    event_id: "headers['Shopify-Webhook-Id']"
    entity_id: "headers['Shopify-Shop-Domain'] + ':' + resource + ':' + #text(id).split('/')[-1]"
    occurred_at: "headers['Shopify-Triggered-At']"

  - let:
      topic: "headers['X-Shopify-Topic']"
      resource: "topic.startsWith('customer.') ? 'customers' : topic.split('/')[0]"
      kind: "resource.replaceFirst('s(_one_time)?$', '$1')"
      # Some topics put the thing under its name, and some have only its id, under a name of their own.
      inner: "body[kind] ?: body['original_' + kind] ?: body[kind + '_merges'][kind]"
      named: >-
        resource.startsWith('customers') ? (body.customerId ?: body.customer_id)
        : {orders: body.order_edit.order_id ?: body.order_id, inventory_shipments: body.shipment_id,
        locales: body.locale}[resource]
      id: >-
        resource == 'checkouts' ? (body.token ?: body.id)
        : resource == 'inventory_levels' ? body.inventory_item_id + ':' + body.location_id
        : #text(body.id ?: inner.id['#text'] ?: inner.id ?: inner.admin_graphql_api_id ?: inner.product_id
        ?: inner.collection_id ?: body.admin_graphql_api_id ?: named ?: headers['X-Shopify-Resource-Id'])
    event_type: "'shopify.' + topic.replace('/', '.') + ('.' + headers['X-Shopify-Action'] ?: '')"
    event_id: "headers['X-Shopify-Webhook-Id']"
    entity_id: "headers['X-Shopify-Shop-Domain'] + ':' + resource + ':' + #text(id).split('/')[-1]"
    occurred_at: "headers['X-Shopify-Triggered-At']"
