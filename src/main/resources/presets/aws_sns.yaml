# Amazon SNS's HTTP subscriptions, for the topic_arn that you give.
event_types: aws_sns.notification
handshake:
  - {when: "body.Type == 'SubscriptionConfirmation' or body.Type == 'UnsubscribeConfirmation'"}
map:
  event_type: "'aws_sns.' + body.Type.toLowerCase()"
  event_id: body.MessageId
  occurred_at: body.Timestamp
  data: "#jsonOrText(body.Message)"
  meta: "{topic_arn: body.TopicArn, subject: body.Subject}"
