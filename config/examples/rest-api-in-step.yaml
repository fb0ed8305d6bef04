# Keeps a REST API in step: an item's last update is a PUT, and its deletion a DELETE.
sources:
  items:
    type: http
    token: ${ITEMS_TOKEN}
    coalesce:
      - name: settle
        match: item.updated
        strategy: debounce
        window: 10s

sinks:
  shop:
    type: webhook
    match: [item.updated, item.deleted]
    method: "#{event_type == 'item.deleted' ? 'DELETE' : 'PUT'}"
    url: "${API_URL}/items/#{entity_id}"
    payload: "#{event_type == 'item.deleted' ? null : data}"
    oauth2:
      token_url: ${TOKEN_URL}
      client_id: ${CLIENT_ID}
      client_secret: ${CLIENT_SECRET}
      scope: items.write
    # The API may never have heard of an item that was made and deleted during an outage.
    success_when: response.status < 300 or (response.status == 404 and event_type == 'item.deleted')
    give_up_on: [422]
    supersede: true
