# CloudEvents 1.0 over HTTP: binary, structured or batched.
body_format: cloudevents
handshake:
  - when: "method == 'OPTIONS' and headers['WebHook-Request-Origin'] != null"
    open: true
    headers:
      WebHook-Allowed-Origin: "#{headers['WebHook-Request-Origin']}"
      WebHook-Allowed-Rate: "*"
      Allow: POST
